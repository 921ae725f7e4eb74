"""The RQ queues that carry work to the glance and the study."""

import secrets
from typing import Any, Literal

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from model.settings import Settings

Name = Literal["glance", "study"]

TAKES: dict[Name, tuple[str, ...]] = {"glance": ("glance",), "study": ("study", "study-later", "study-ahead")}
"""The queues of each kind of worker, in the order that it takes them: questions, then the questions
of clients who have much waiting, then working ahead on photos."""

JOBS: dict[str, Name] = {
    "glance_at": "glance",
    "match": "glance",
    "study_question": "study",
    "study_photo": "study",
    "hear": "study",
}


class Queues:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self.redis: Any = redis  # redis-py types every reply as perhaps awaitable.
        self.settings = settings
        self.named = {
            name: Queue(name, connection=redis, serializer=JSONSerializer)
            for names in TAKES.values()
            for name in names
        }

    def waiting(self, name: Name) -> list[str]:
        """Each job for that kind of worker as `job-subject`, first in line first."""
        with self.redis.pipeline(transaction=False) as together:
            for queue in TAKES[name]:
                together.lrange(self.named[queue].key, 0, -1)
            return [job.decode().rpartition("-")[0] for jobs in together.execute() for job in jobs]

    def enqueue(self, job: str, subject: str, first: bool = False, later: bool = False) -> None:
        queue = {"study_photo": "study-ahead", "study_question": "study-later" if later else "study"}.get(
            job, JOBS[job]
        )
        # RQ logs and keeps a job's arguments, so the job gets an id alone. It is named in a string
        # because importing it would bring torch into the web process.
        together = self.redis.pipeline()
        self.named[queue].enqueue_call(
            f"worker.{JOBS[job]}.{job}",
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
