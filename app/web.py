"""The Flask app factory."""

import io
from typing import IO

from flask import Flask, Request
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import BaseConverter

from app import ROOT
from app.about import about
from app.access import guard
from app.api import api, health
from app.errors import explain_errors
from app.feedback import feedback
from app.pages import pages
from app.service import Service
from model.limits import UPLOAD_BYTES
from model.settings import Settings, read_settings
from worker.store import QuestionId

FORM_BYTES = 100_000  # Room for what a form sends around the file.


class PrivateRequest(Request):
    def _get_file_stream(self, *_args: object, **_kwargs: object) -> IO[bytes]:
        """Flask would spool an upload to a temporary file, and no photo may reach a disk."""
        return io.BytesIO()


class QuestionConverter(BaseConverter):
    regex = r"[0-9a-f]{32}-[0-9]{1,9}"

    def to_python(self, value: str) -> QuestionId:
        photo, number = value.split("-")
        return QuestionId(photo, int(number))


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or read_settings()
    app = Flask(__name__, root_path=str(ROOT))
    app.request_class = PrivateRequest
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_BYTES + FORM_BYTES
    app.url_map.converters["question"] = QuestionConverter
    if settings.proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=settings.proxies, x_proto=1)  # type: ignore[method-assign]
    app.extensions["seesay"] = Service(settings)
    guard(app, app.extensions["seesay"])
    explain_errors(app)
    for blueprint in (pages, about, api, feedback, health):
        app.register_blueprint(blueprint)
    return app
