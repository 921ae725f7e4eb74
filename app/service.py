"""What a person can do, shared by the API and the page without JavaScript."""

import json
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from flask import current_app
from redis import RedisError

from app.decoders import Decoders
from app.keeper import Keeper
from app.room import Room
from model.limits import checked_options, checked_question
from model.problem import Problem
from model.result import Json, failure
from model.sentences import REFUSALS, Refusal
from model.settings import Settings
from worker import errands, metrics
from worker.connection import check_fit, connect
from worker.line import Line
from worker.presence import Presence
from worker.store import Client, Event, QuestionId, event_data

STREAMS, STREAMS_EACH = 1500, 1100
"""Each holds one of gunicorn's threads. A client that is refused one can still fetch its result."""
QUIET_SECONDS = 4
"""The longest between a stream's checks on its question, and under redis-py's timeout of 5."""
PATIENCE_SECONDS = 10
"""How long a stream waits for a lost Redis, which may only be out of reach."""


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.redis = connect(settings)
        with suppress(RedisError):  # It may start after us, and is checked again before any upload.
            check_fit(self.redis, settings)
        self.line, self.presence = Line(self.redis, settings), Presence(self.redis, settings)
        self.store = self.line.store
        self.decoders = Decoders(settings.decode_seconds)
        self.streams = Room(STREAMS, STREAMS_EACH if settings.is_shared else STREAMS)
        self.keeper = Keeper(self.line, self.presence, settings)
        self.keeper.start()

    def close(self) -> None:
        self.keeper.ended.set()
        self.decoders.close()

    def check_redis(self) -> None:
        """One that has restarted, or been reconfigured, may have begun to save."""
        try:
            if not self.keeper.redis_is_fit:
                check_fit(self.redis, self.settings)
        except Problem:  # The keeper logs why.
            raise Refusal("not_private") from None

    def check_room(self, client: Client) -> None:
        self.store.check_room(client, self.presence.has_study())

    def add_photo(self, client: Client, data: bytes) -> Json:
        self.check_redis()
        start = time.perf_counter()
        decoded = self.decoders.decode(data, with_picture=self.presence.has_study())
        seconds = time.perf_counter() - start
        photo = self.store.add_photo(client, decoded.pixels.tobytes(), decoded.picture)
        self.line.advance(photo)
        metrics.observe(self.redis, {"decode": seconds})
        return {"id": photo, "width": decoded.width, "height": decoded.height}

    def ask(self, photo: str, text: object, options: object = None) -> QuestionId:
        question = self.store.add_question(photo, checked_question(text), checked_options(options))
        self.line.advance(photo)
        return question

    def hear(self, client: Client, recording: bytes) -> str:
        if not recording:
            raise Refusal("bad_recording")
        if not self.presence.has_study():
            raise Refusal("no_voice")
        self.check_redis()
        return str(errands.sent(self.line.queues, client, "hear", recording, "not_heard")["text"])

    def match(self, client: Client, **wanted: str) -> Json:
        self.check_redis()
        return errands.sent(self.line.queues, client, "match", json.dumps(wanted).encode())

    def follow(self, question: QuestionId) -> Iterator[Event | None]:
        """All the question's events up to the final one, with None for each quiet spell."""
        after, heard, wait = "0", time.monotonic(), 1.0
        while time.monotonic() - heard < PATIENCE_SECONDS:
            events: Sequence[Event | None] = []
            try:
                events, after = self.store.events(question, after, wait)
                if not events:
                    self.store.result(question)  # Notices a deadline or a delete.
                    # Unevenly, or streams fall into step and hold up other requests as they wake.
                    wait = random.uniform(QUIET_SECONDS / 2, QUIET_SECONDS)
                heard = time.monotonic()
            except Refusal as refusal:
                yield Event("", "failed", event_data(failure(str(refusal))))
                return
            except RedisError:
                time.sleep(1)
            yield from events or [None]
            if any(event and event.final for event in events):
                return
        yield Event("", "failed", event_data(failure(REFUSALS["lost"])))


def service() -> Service:
    found: Service = current_app.extensions["seesay"]
    return found
