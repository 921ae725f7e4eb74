"""The RQ queue that carries work to the glance, and whether anyone is there to take it."""

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from model.settings import Settings

GLANCE = "glance"


def glance_queue(redis: Redis) -> Queue:
    return Queue(GLANCE, connection=redis, serializer=JSONSerializer)


def enqueue_glance(queue: Queue, photo: str, settings: Settings) -> None:
    # RQ logs and keeps a job's arguments, so the job gets an id alone. It is named in a string
    # because importing it would bring torch into the web process.
    together = queue.connection.pipeline()
    queue.enqueue_call(
        "worker.glance.glance_at",
        (photo,),
        timeout=settings.answer_seconds,
        ttl=settings.keep_seconds,
        result_ttl=0,
        failure_ttl=60,
        pipeline=together,
    )
    together.execute()


def say_ready(redis: Redis, queue: str, seconds: int) -> None:
    """RQ's own register loses its workers when Redis restarts, and lists dead ones for minutes."""
    redis.set(f"seesay:ready:{queue}", 1, ex=seconds)


def is_ready(redis: Redis, queue: str) -> bool:
    return bool(redis.exists(f"seesay:ready:{queue}"))
