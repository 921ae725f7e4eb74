"""The photos that are waiting for work.

What a photo needs is read from the photo itself, and a job in a queue is only a reminder. So a job
that is lost, with its worker or on the way to it, is simply enqueued again. A photo has one place
in a queue however many questions it has, and goes to the back after each."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from redis import Redis

from model.result import failure
from model.sentences import REFUSALS, Refusal
from model.settings import Settings
from worker import scripts
from worker.queues import JOBS, TAKES, Name, Queues
from worker.scripts import BUSY, STOPPING, keys_of
from worker.store import QuestionId, Store

HOLD_SECONDS = 5
"""A worker renews its hold each second. This long without, it is taken for dead."""
FAIR_SHARE = 2
"""An address with more photos than this in the line lets others go first."""


class Hold(NamedTuple):
    photo: str
    job: str
    holder: str


class Line:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self.redis: Any = redis  # redis-py types every reply as perhaps awaitable.
        self.store, self.queues = Store(redis, settings), Queues(redis, settings)
        self._needs, self._hold, self._renew = map(
            redis.register_script, (scripts.NEEDS, scripts.HOLD, scripts.RENEW)
        )

    def advance(self, photo: str, waiting: Mapping[Name, Sequence[str]] | None = None) -> QuestionId | None:
        """Enqueues whatever the photo needs next. Returns its oldest open question."""
        broken, oldest, needs, crashed, in_line = self._needs(keys_of(photo))
        if broken:
            for question, _ in self.store.open_questions(photo):
                self.store.finish(question, failure(REFUSALS["bad_photo"]))
        greedy = self.store.settings.is_shared and in_line > FAIR_SHARE
        for job in map(bytes.decode, needs):
            if f"{job}-{photo}" not in (waiting[JOBS[job]] if waiting else self.queues.waiting(JOBS[job])):
                self.queues.enqueue(job, photo, first=bool(crashed), later=greedy)
        return QuestionId(photo, oldest) if oldest else None

    def hold(self, job: str, photo: str) -> Hold | None:
        """Unless the photo no longer needs the job, or another worker is at it."""
        hold = Hold(photo, job, secrets.token_hex(8))
        return hold if self._hold(keys_of(photo), [job, hold.holder, HOLD_SECONDS]) else None

    def has_crashed(self, photo: str) -> bool:
        return any(self.store.known(photo, "crashes:glance", "crashes:study"))

    def renew(self, hold: Hold) -> None:
        self._renew(keys_of(hold.photo), [hold.job, hold.holder, HOLD_SECONDS])

    def release(self, hold: Hold) -> None:
        self._renew(keys_of(hold.photo), [hold.job, hold.holder])

    def busy(self) -> list[str]:
        return [photo.decode() for photo in self.redis.hkeys(BUSY)]

    def sweep(self) -> None:
        """Replaces lost jobs, ends overdue questions, and tells the rest their places."""
        waiting = {name: self.queues.waiting(name) for name in TAKES}
        places = {
            job: place for jobs in waiting.values() for place, job in reversed(list(enumerate(jobs, 1)))
        }
        for photo in self.busy():
            if question := self.advance(photo, waiting):
                place = places.get(f"study_question-{photo}") or places.get(f"glance_at-{photo}")
                with suppress(Refusal):  # It has just been deleted.
                    self.store.tell_place(question, place)

    def close(self) -> None:
        """Takes nothing more."""
        self.redis.set(STOPPING, 1)

    def give_up(self) -> None:
        """Ends every open question, for a service that is stopping."""
        for photo in self.busy():
            for question, _ in self.store.open_questions(photo):
                self.store.give_up(question, REFUSALS["stopping"])
