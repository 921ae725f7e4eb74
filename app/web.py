"""The Flask app factory."""

from types import TracebackType

from flask import Flask, request
from werkzeug.routing import BaseConverter

from app import ROOT
from app.about import about
from app.access import guard
from app.api import api, health
from app.errors import explain_errors
from app.feedback import feedback
from app.metrics import metrics
from app.origins import behind_proxies
from app.pages import pages
from app.service import Service
from app.uploads import FORM_BYTES, PrivateRequest, upload_room
from model.limits import UPLOAD_BYTES
from model.secrecy import for_the_log
from model.settings import Settings, read_settings
from worker.store import QuestionId

STALLED_SECONDS = 30


class PrivateFlask(Flask):
    request_class = PrivateRequest

    def log_exception(
        self, exc_info: tuple[type, BaseException, TracebackType] | tuple[None, None, None]
    ) -> None:
        if exc_info[1]:
            self.logger.error("%s failed. %s", request.endpoint, for_the_log(exc_info[1]))


class QuestionConverter(BaseConverter):
    regex = r"[0-9a-f]{32}-[0-9]{1,9}"

    def to_python(self, value: str) -> QuestionId:
        photo, number = value.split("-")
        return QuestionId(photo, int(number))


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or read_settings()
    app = PrivateFlask(__name__, root_path=str(ROOT))
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_BYTES + FORM_BYTES
    app.config["MAX_FORM_PARTS"] = 10
    app.url_map.converters["question"] = QuestionConverter
    if settings.proxies:
        if not settings.hosts:
            app.logger.warning("Name the proxy's host in SEESAY_HOSTS, or requests for it are refused.")
        app.wsgi_app = behind_proxies(app.wsgi_app, settings)  # type: ignore[assignment]
    app.extensions["seesay"] = Service(settings)
    app.extensions["seesay_room"] = upload_room(settings)
    app.before_request(_bound_request)
    guard(app, app.extensions["seesay"])
    explain_errors(app)
    for blueprint in (pages, about, api, feedback, health, metrics):
        app.register_blueprint(blueprint)
    return app


def _bound_request() -> None:
    if request.mimetype != "multipart/form-data":
        request.max_content_length = FORM_BYTES  # Only files are counted against the room for uploads.
    # gunicorn would wait for ever on a client that has stopped sending or reading.
    if connection := request.environ.get("gunicorn.socket"):
        connection.settimeout(STALLED_SECONDS)
