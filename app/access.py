"""Whose a photo is, and what a browser may do with our replies."""

import hashlib
import re
import secrets

from flask import Flask, Response, g, request
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from limits import parse_many

from app.gate import lock
from app.origins import refuse_other_hosts, refuse_other_sites
from app.service import Service, service
from model.problem import Problem
from worker.store import Client

COOKIE = "seesay"

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def owner() -> str:
    """Stands for this browser. The cookie is a random token, so no secret is needed to sign it,
    and Redis sees only its hash."""
    token = request.cookies.get(COOKIE, "")
    if not re.fullmatch(r"[0-9a-f]{64}", token):
        token = g.setdefault("new_token", secrets.token_hex(32))
    return hashlib.sha256(token.encode()).hexdigest()


def client() -> Client:
    return Client(owner(), get_remote_address())


def guard(app: Flask, served: Service) -> None:
    app.before_request(refuse_other_hosts)
    app.before_request(refuse_other_sites)
    if served.settings.access == "code":
        lock(app, served)
    if served.settings.is_shared:
        _limit_rate(app, served)
    app.before_request(_check_owner)
    app.after_request(_add_headers)


def _limit_rate(app: Flask, served: Service) -> None:
    """Counts the requests that make work, each kind apart, by the client's address."""
    rate = served.settings.rate_limit
    try:
        parse_many(rate)
    except ValueError:
        raise Problem(f"SEESAY_RATE_LIMIT must be off or a rate such as 120/minute, not {rate}.") from None
    # Kept on the app because Flask-Limiter's hooks hold the limiter only weakly.
    app.extensions["seesay_limiter"] = Limiter(
        get_remote_address,
        app=app,
        default_limits=[rate],
        default_limits_exempt_when=lambda: request.method != "POST",
        storage_uri="redis://",
        storage_options={"connection_pool": served.redis.connection_pool},  # type: ignore[dict-item]
    )


def _check_owner() -> None:
    """Covers every address that names a photo or a question, so that no view can forget to."""
    named = request.view_args or {}
    if photo := named["question"].photo if "question" in named else named.get("photo"):
        service().store.use(photo, owner())


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    if "new_token" in g and response.status_code < 400:
        # Longer than the browser's session, which opening the camera can end.
        response.set_cookie(
            COOKIE, g.new_token, 30 * 24 * 3600, httponly=True, samesite="Lax", secure=request.is_secure
        )
    return response
