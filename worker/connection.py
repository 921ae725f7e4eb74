"""The connection to Redis."""

from redis import Redis

from model.problem import Problem
from model.settings import Settings


def connect(settings: Settings) -> Redis:
    if not settings.redis_url:
        raise Problem(
            "Set REDIS_URL to the Redis that the web part and workers share, or run `seesay serve`."
        )
    try:
        # Each open event stream holds a connection, and redis-py would allow only 100.
        return Redis.from_url(settings.redis_url, max_connections=4096)
    except ValueError as error:
        raise Problem(f"REDIS_URL is not understood. {error}") from error
