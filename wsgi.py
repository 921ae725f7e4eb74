"""The web part alone: `gunicorn wsgi:app`."""

from app.web import create_app
from model.secrecy import forbid_core_dumps

forbid_core_dumps()
app = create_app()
