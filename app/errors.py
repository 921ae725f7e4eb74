"""Turns whatever goes wrong into a status and a sentence: JSON for the API, the page otherwise."""

import math
import time
from contextlib import suppress
from functools import partial
from typing import IO

from flask import Flask, Response, current_app, g, jsonify, make_response, render_template, request
from redis import RedisError
from werkzeug.exceptions import HTTPException

from app.gate import GUESSES
from app.pages import render_page
from app.service import service
from model.sentences import Refusal
from worker import metrics

DRAIN_SECONDS = 60
STATUSES = {
    "code_needed": 401,
    "wrong_code": 401,
    "cross_site": 403,
    "not_found": 404,
    "photo_gone": 404,
    "donation_gone": 404,
    "wrong_method": 405,
    "nothing_to_mark": 409,
    "file_too_large": 413,
    "too_many_pixels": 413,
    "recording_too_long": 413,
    "not_a_photo": 415,
    "bad_recording": 415,
    "silence": 422,
    "damaged_photo": 422,
    "slow_photo": 422,
    "bad_photo": 422,
    "too_much": 429,
    "too_fast": 429,
    "too_many_questions": 429,
    "too_many_guesses": 429,
    "server_error": 500,
    "no_voice": 501,
    "not_heard": 503,
    "busy": 503,
    "full": 503,
    "not_ready": 503,
    "unavailable": 503,
    "no_answer": 503,
    "not_stored": 503,
    "not_private": 503,
    "no_room": 507,
}
CODES = {404: "not_found", 405: "wrong_method", 413: "file_too_large", 429: "too_fast", 500: "server_error"}


def explain_errors(app: Flask) -> None:
    app.register_error_handler(Refusal, _refuse)
    app.register_error_handler(RedisError, _redis_failed)
    app.register_error_handler(HTTPException, _http_failed)


def _refuse(refusal: Refusal) -> Response:
    if (
        request.path.startswith("/api/")
        or request.blueprint in ("health", "metrics")
        or refusal.code == "wrong_host"
    ):
        response = jsonify(error={"code": refusal.code, "message": str(refusal)})
    elif g.get("locked"):
        response = make_response(
            render_template("access.html", error=refusal.code != "code_needed" and refusal)
        )
    else:
        response = make_response(render_page(error=str(refusal)))
    response.status_code = STATUSES.get(refusal.code, 400)
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if refusal.code in ("busy", "full", "too_much", "too_fast"):
        with suppress(RedisError):
            metrics.observe(service().redis, {}, f"refusals {refusal.code}")
    if response.status_code in (429, 503):
        response.headers["Retry-After"] = str(_seconds_to_wait(refusal))
    with suppress(HTTPException):
        response.call_on_close(partial(_drain, request.stream))
    return response


def _drain(stream: IO[bytes]) -> None:
    """After the reply. A client that is still sending would find the connection closed, and never read it."""
    deadline = time.monotonic() + DRAIN_SECONDS
    with suppress(HTTPException, OSError):
        while stream.read(1 << 14) and time.monotonic() < deadline:
            pass


def _seconds_to_wait(refusal: Refusal) -> int:
    if refusal.code == "too_fast":
        return max(
            1, math.ceil(current_app.extensions["seesay_limiter"].current_limit.reset_at - time.time())
        )
    return {"full": 60, "too_many_guesses": GUESSES.get_expiry()}.get(refusal.code, 5)


def _redis_failed(error: RedisError) -> Response:
    # Its message can quote the command, and so a person's question.
    current_app.logger.error("Redis failed: %s", type(error).__name__)
    return _refuse(Refusal("unavailable"))


def _http_failed(error: HTTPException) -> Response:
    response = _refuse(Refusal(CODES.get(error.code or 500, "bad_request")))
    response.headers.extend(header for header in error.get_headers() if header[0] == "Allow")
    return response
