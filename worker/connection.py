"""The connection to Redis, and whether that Redis is fit to hold people's photos."""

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
    with redis.pipeline(transaction=False) as together:
        together.info("memory").info("persistence").config_get("save")
        memory, persistence, saving = together.execute(raise_on_error=False)
    if isinstance(memory, RedisError):
        raise memory
    if memory.get("maxmemory") and memory.get("maxmemory_policy") != "noeviction":
        raise Problem(
            "The Redis in REDIS_URL would evict waiting questions. Set its maxmemory-policy to noeviction."
        )
    if settings.redis_may_save:
        return
    if isinstance(saving, ResponseError) or "save" not in saving:
        raise Problem(f"The Redis in REDIS_URL will not say whether it saves to disk, {SAVES}")
    if saving["save"] or persistence.get("aof_enabled"):
        raise Problem(f"The Redis in REDIS_URL saves to disk, {SAVES}")


def checked(settings: Settings) -> Redis:
    """For a command that is starting, which should stop if Redis is not there."""
    redis = connect(settings)
    try:
        check_fit(redis, settings)
    except RedisError as error:
        raise Problem(f"Cannot reach the Redis in REDIS_URL: {error}") from error
    return redis
