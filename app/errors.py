"""Turns whatever goes wrong into a status and a sentence: JSON for the API, the page otherwise."""

import math
import time
from contextlib import suppress

from flask import Flask, Response, current_app, g, jsonify, make_response, render_template, request
from redis import RedisError
from werkzeug.exceptions import HTTPException

from app.gate import GUESSES
from app.pages import render_page
from model.sentences import Refusal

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
    "no_room": 507,
}
CODES = {404: "not_found", 405: "wrong_method", 413: "file_too_large", 429: "too_fast", 500: "server_error"}


def explain_errors(app: Flask) -> None:
    app.register_error_handler(Refusal, _refuse)
    app.register_error_handler(RedisError, _redis_failed)
    app.register_error_handler(HTTPException, _http_failed)


def _refuse(refusal: Refusal) -> Response:
    # A client that is still sending would find the connection closed, and never hear why.
    with suppress(HTTPException):
        while request.stream.read(1 << 16):
            pass
    if request.path.startswith("/api/") or request.blueprint == "health":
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
    if response.status_code in (429, 503):
        response.headers["Retry-After"] = str(_seconds_to_wait(refusal))
    return response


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
