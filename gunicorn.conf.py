"""gunicorn reads this file by itself when it starts in this folder."""

from app.gunicorn_settings import *  # noqa: F403
