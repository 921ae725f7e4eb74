"""Keeps out anyone who has not given the access code."""

from threading import Lock

from flask import Blueprint, Flask, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from limits import parse
from limits.storage import RedisStorage
from limits.strategies import FixedWindowRateLimiter

from app.keys import Keys, read_keys
from app.service import Service
from model.sentences import Refusal

COOKIE = "seesay_access"
COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers allow.
GUESSES = parse("10 per 10 minutes")
ONE_AT_A_TIME = Lock()  # Or guesses sent together would all be tried before any was counted.

PUBLIC = {"static", "gate.enter", "health.alive", "health.ready"}
PUBLIC |= {f"about.{name}" for name in ("help", "manifest", "service_worker", "certificate")}

gate = Blueprint("gate", __name__)


def lock(app: Flask, served: Service) -> None:
    if "access" not in served.settings.model_fields_set:
        app.logger.warning("Visitors need the access code, which `seesay code` prints.")
    storage = RedisStorage("redis://", connection_pool=served.redis.connection_pool)
    app.extensions["seesay_gate"] = read_keys(served.settings), FixedWindowRateLimiter(storage)
    app.before_request(_check)
    app.register_blueprint(gate)


@gate.post("/access")
def enter() -> ResponseReturnValue:
    request.max_content_length = 1000
    g.locked = True
    keys = _try(request.form.get("code", ""))
    response = redirect(url_for("pages.start"), 303)
    response.set_cookie(
        COOKIE, keys.token, COOKIE_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure
    )
    return response


def _check() -> None:
    keys: Keys = current_app.extensions["seesay_gate"][0]
    if request.endpoint in PUBLIC or keys.admits(request.cookies.get(COOKIE, "")):
        return
    g.locked = True
    if not (request.authorization and request.authorization.token):
        raise Refusal("code_needed")
    _try(request.authorization.token)
    g.locked = False


def _try(typed: str) -> Keys:
    keys: Keys = current_app.extensions["seesay_gate"][0]
    guesses: FixedWindowRateLimiter = current_app.extensions["seesay_gate"][1]
    who = ("seesay-guess", request.remote_addr or "")
    # Once the guesses are spent the right code is refused too, or refusal would say which is right.
    with ONE_AT_A_TIME:
        if not guesses.test(GUESSES, *who):
            raise Refusal("too_many_guesses")
        if not keys.opens_to(typed):
            raise Refusal("wrong_code" if guesses.hit(GUESSES, *who) else "too_many_guesses")
    return keys
