"""What a person can do, shared by the API and the page without JavaScript."""

import json
import sys
import threading
from collections.abc import Iterator

from flask import current_app
from redis import RedisError

from app.decoders import Decoders
from model.limits import checked_options, checked_question
from model.problem import Problem
from model.result import Json, failure
from model.sentences import REFUSALS, Refusal
from model.settings import Settings
from worker import bundles, errands
from worker.connection import connect
from worker.queues import Queues
from worker.store import Event, QuestionId, Store, event_data

QUESTIONS_PER_PHOTO = 100
QUIET_SECONDS = 1


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.redis = connect(settings)
        self.store = Store(self.redis, settings)
        self.queues = Queues(self.redis, settings)
        self.decoders = Decoders(settings.decode_seconds)
        self.closed = threading.Event()
        threading.Thread(target=self._publish_promotions, daemon=True).start()

    def close(self) -> None:
        self.closed.set()
        self.decoders.close()

    def add_photo(self, owner: str, data: bytes) -> Json:
        self._check_queue()
        if self.store.is_full():
            raise Refusal("full")
        decoded = self.decoders.decode(data, with_picture=self.queues.has_study())
        photo = self.store.add_photo(owner, decoded.pixels.tobytes(), decoded.picture)
        self.queues.glance_at(photo)
        return {"id": photo, "width": decoded.width, "height": decoded.height}

    def ask(self, photo: str, text: object, options: object = None) -> QuestionId:
        checked = checked_question(text), checked_options(options)
        self._check_queue()
        if self.settings.rate_limit != "off" and self.store.count_questions(photo) >= QUESTIONS_PER_PHOTO:
            raise Refusal("too_many_questions")
        question = self.store.add_question(photo, *checked)
        self.queues.glance_at(photo)
        return question

    def hear(self, recording: bytes) -> str:
        if not recording:
            raise Refusal("bad_recording")
        if not self.queues.has_study():
            raise Refusal("no_voice")
        self._check_queue()
        return str(errands.sent(self.queues, "study.hear", recording, "not_heard")["text"])

    def match(self, **wanted: str) -> Json:
        self._check_queue()
        return errands.sent(self.queues, "glance.match", json.dumps(wanted).encode())

    def follow(self, question: QuestionId) -> Iterator[Event | None]:
        """All the question's events up to the final one, with None for each quiet second."""
        after = "0"
        try:
            while True:
                events, after = self.store.events(question, after, QUIET_SECONDS)
                yield from events
                if events and events[-1].final:
                    return
                if not events:
                    self.store.result(question)  # Notices a deadline or a delete.
                    yield None
        except Refusal as refusal:
            yield Event("", "failed", event_data(failure(str(refusal))))
        except RedisError:
            yield Event("", "failed", event_data(failure(REFUSALS["unavailable"])))

    def _publish_promotions(self) -> None:
        said = None
        while not self.closed.is_set():
            try:
                bundles.publish(self.redis, self.settings.home)
            except RedisError:
                pass
            except (Problem, OSError) as error:
                if said != (said := str(error)):
                    print(said, file=sys.stderr)
            self.closed.wait(0.5)

    def _check_queue(self) -> None:
        if self.queues.are_full():
            raise Refusal("busy")


def service() -> Service:
    found: Service = current_app.extensions["seesay"]
    return found
