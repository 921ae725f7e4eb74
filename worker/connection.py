"""The connection to Redis, and whether that Redis is fit to hold people's photos."""

from collections import ChainMap
from typing import Any

from redis import Redis, RedisError, ResponseError

from model.problem import Problem
from model.settings import Settings

SAVES = (
    'and it will hold people\'s photos. Start it with --save "" --appendonly no, '
    "or set SEESAY_REDIS_MAY_SAVE=on to allow it."
)


def connect(settings: Settings) -> Redis:
    if not settings.redis_url:
        raise Problem(
            "Set REDIS_URL to the Redis that the web part and workers share, or run `seesay serve`."
        )
    try:
        # Each open event stream holds a connection, and redis-py would allow only 100.
        return Redis.from_url(settings.redis_url, max_connections=4096)
    except ValueError:  # Its message can quote the password.
        raise Problem(
            "REDIS_URL is not understood. It starts with redis://, rediss:// or unix://, and any signs "
            "in its password must be percent-encoded."
        ) from None


def check_fit(redis: Any, settings: Settings) -> None:
    try:
        with redis.pipeline(transaction=False) as together:
            for name in ("save", "appendonly", "maxmemory", "maxmemory-policy"):
                together.config_get(name)
            found = dict(ChainMap(*together.execute()))
    except ResponseError:  # Managed services often withhold CONFIG.
        found = {}
    if found.get("maxmemory", "0") != "0" and found.get("maxmemory-policy") != "noeviction":
        raise Problem(
            "The Redis in REDIS_URL would evict waiting questions. Set its maxmemory-policy to noeviction."
        )
    if not settings.redis_may_save and (found.get("save"), found.get("appendonly")) != ("", "no"):
        saves = "saves" if "save" in found else "will not say whether it saves"
        raise Problem(f"The Redis in REDIS_URL {saves} to disk, {SAVES}")


def checked(settings: Settings) -> Redis:
    """For a command that is starting, which should stop if Redis is not there."""
    redis = connect(settings)
    try:
        check_fit(redis, settings)
    except RedisError as error:
        raise Problem(f"Cannot reach the Redis in REDIS_URL: {error}") from error
    return redis
