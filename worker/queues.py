"""The RQ queues that carry work to the glance and the study, and whether anyone is there to take it."""

from typing import Any, Literal

from redis import Redis
from rq import Queue
from rq.serializers import JSONSerializer

from model.settings import Settings

Name = Literal["glance", "study"]

EXPECTED_SECONDS = 120
"""How long a study worker that has gone quiet is still counted on, which is time for a restart."""


class Queues:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self.redis: Any = redis  # redis-py types every reply as perhaps awaitable.
        self.settings = settings
        self.glance, self.study = (
            Queue(name, connection=redis, serializer=JSONSerializer) for name in ("glance", "study")
        )

    def glance_at(self, photo: str) -> None:
        self._enqueue(self.glance, "worker.glance.glance_at", photo)

    def study_photo(self, photo: str) -> None:
        self._enqueue(self.study, "worker.study.study_photo", photo)

    def study_question(self, photo: str) -> None:
        self._enqueue(self.study, "worker.study.study_question", photo, first=True)

    def run_errand(self, job: str, name: str) -> None:
        """`job` is a function of worker.glance or worker.study, such as "study.hear"."""
        self._enqueue(getattr(self, job.partition(".")[0]), f"worker.{job}", name, first=True)

    def are_full(self) -> bool:
        glance, study = self.redis.pipeline().llen(self.glance.key).llen(self.study.key).execute()
        return bool(glance >= self.settings.max_waiting or study >= self.settings.max_waiting_study)

    def say_ready(self, name: Name, seconds: int) -> None:
        """RQ's own register loses its workers when Redis restarts, and lists dead ones for minutes."""
        with self.redis.pipeline() as together:
            together.set(f"seesay:ready:{name}", 1, ex=seconds)
            together.set(f"seesay:expected:{name}", 1, ex=EXPECTED_SECONDS).execute()

    def has_study(self) -> bool:
        if self.settings.study is None:
            return bool(self.redis.exists("seesay:expected:study"))
        return self.settings.study

    def are_ready(self) -> bool:
        names = ["glance", "study"] if self.has_study() else ["glance"]
        return bool(self.redis.exists(*(f"seesay:ready:{name}" for name in names)) == len(names))

    def _enqueue(self, queue: Queue, job: str, subject: str, first: bool = False) -> None:
        # RQ logs and keeps a job's arguments, so the job gets an id alone. It is named in a string
        # because importing it would bring torch into the web process.
        together = self.redis.pipeline()
        queue.enqueue_call(
            job,
            (subject,),
            # The study's words put off a question's deadline, so its jobs may outlast one.
            timeout=self.settings.answer_seconds * (4 if queue is self.study else 1),
            ttl=self.settings.keep_seconds,
            result_ttl=0,
            failure_ttl=60,
            at_front=first,
            pipeline=together,
        )
        together.execute()
