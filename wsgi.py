"""The web part alone: `gunicorn wsgi:app`."""

from app.web import create_app

app = create_app()
