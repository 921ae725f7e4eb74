"""The RQ queues that carry work to the glance and the study."""

import secrets
from typing import Any, Literal

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from model.settings import Settings

Name = Literal["glance", "study"]

TAKES: dict[Name, tuple[str, ...]] = {"glance": ("glance",), "study": ("study", "study-ahead")}
"""The queues of each kind of worker. The study works ahead on photos only when no question waits."""

JOBS = {
    "glance_at": "glance",
    "match": "glance",
    "study_question": "study",
    "hear": "study",
    "study_photo": "study-ahead",
}
"""Each job's queue."""


class Queues:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self.redis: Any = redis  # redis-py types every reply as perhaps awaitable.
        self.settings = settings
        self.named = {
            name: Queue(name, connection=redis, serializer=JSONSerializer) for name in JOBS.values()
        }

    def waiting(self, queue: str) -> list[str]:
        """Each job as `name-subject`, first in line first."""
        return [job.decode().rpartition("-")[0] for job in self.redis.lrange(self.named[queue].key, 0, -1)]

    def enqueue(self, job: str, subject: str, first: bool = False) -> None:
        # RQ logs and keeps a job's arguments, so the job gets an id alone. It is named in a string
        # because importing it would bring torch into the web process.
        together = self.redis.pipeline()
        self.named[JOBS[job]].enqueue_call(
            f"worker.{JOBS[job].partition('-')[0]}.{job}",
            (subject,),
            job_id=f"{job}-{subject}-{secrets.token_hex(4)}",
            timeout=self.settings.longest_wait,
            ttl=self.settings.keep_seconds,
            result_ttl=0,
            failure_ttl=60,
            at_front=first,
            pipeline=together,
        )
        together.execute()
