"""What Redis holds about a photo.

A photo is one hash and one stream of events, with its questions inside them, so that all of it
expires or is deleted together. A question's id is its photo's id, a hyphen and its number.
"""

import json
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from redis import Redis

from model.faults import advice
from model.limits import SHOWN_CANDIDATES
from model.result import Json, Result, State, failure
from model.sentences import REFUSALS, Refusal
from model.settings import Settings
from worker import scripts

PHOTOS = "seesay:photos"  # Each stored photo's id, scored by when it expires.


@dataclass(frozen=True)
class QuestionId:
    photo: str
    number: int

    def __str__(self) -> str:
        return f"{self.photo}-{self.number}"


@dataclass(frozen=True)
class Event:
    id: str
    """Redis's own id for the entry, which rises with time."""
    name: str
    data: str

    @property
    def final(self) -> bool:
        return self.name in ("done", "failed")


def event_data(result: Result) -> str:
    return json.dumps(result.as_json(SHOWN_CANDIDATES))


class Store:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self.redis: Any = redis  # redis-py types every reply as perhaps awaitable.
        self.settings = settings
        self._touch, self._learn, self._ask = map(
            redis.register_script, (scripts.TOUCH, scripts.LEARN, scripts.ASK)
        )
        self._hand_over, self._claim, self._say, self._finish = map(
            redis.register_script, (scripts.HAND_OVER, scripts.CLAIM, scripts.SAY, scripts.FINISH)
        )

    def is_full(self) -> bool:
        with self.redis.pipeline() as together:
            _, count, memory = (
                together.zremrangebyscore(PHOTOS, 0, time.time()).zcard(PHOTOS).info("memory").execute()
            )
        return bool(
            count >= self.settings.max_photos or memory["used_memory"] >= self.settings.max_megabytes * 1e6
        )

    def add_photo(self, owner: str, pixels: bytes, picture: bytes = b"") -> str:
        """A photo with a picture is for the study too."""
        fields: Json = {"owner": owner, "state": "queued", "pixels": pixels}
        if picture:
            fields |= {"picture": picture, "study_by": self._deadline()}
        photo = secrets.token_hex(16)
        key, keep = _keys(photo)[0], self.settings.keep_seconds
        with self.redis.pipeline() as together:
            together.hset(key, mapping=fields).expire(key, keep)
            together.zadd(PHOTOS, {photo: time.time() + keep}).expire(PHOTOS, keep).execute()
        return photo

    def use(self, photo: str, owner: str) -> None:
        """Starts the photo's lifetime again. To anyone but its owner, it is gone."""
        keep = self.settings.keep_seconds
        if not self._touch([*_keys(photo), PHOTOS], [owner, keep, time.time() + keep, photo]):
            raise Refusal("photo_gone")

    def delete(self, photo: str) -> None:
        self.redis.pipeline().delete(*_keys(photo)).zrem(PHOTOS, photo).execute()

    def known(self, photo: str, *fields: str) -> list[bytes | None]:
        return list(self.redis.hmget(_keys(photo)[0], fields))

    def learn(self, photo: str, fields: Mapping[str, bytes | str]) -> None:
        self._learn(_keys(photo), [part for field in fields.items() for part in field])

    def describe(self, photo: str) -> Json:
        fields = ("state", "fault", "study_by", "described", "suggestions")
        state, fault, study_by, described, suggestions = self.known(photo, *fields)
        if state is None:
            raise Refusal("photo_gone")
        if study_by and not described and state == b"done":
            state = b"running" if time.time() < float(study_by) else b"failed"
        found: Json = {"state": state.decode(), "advice": advice(fault.decode() if fault else None)}
        found |= {"text": [], "barcodes": [], "suggestions": json.loads(suggestions or "[]")}
        return found | dict(json.loads(described or "{}"))

    def count_questions(self, photo: str) -> int:
        return int(self.known(photo, "questions")[0] or 0)

    def add_question(self, photo: str, text: str, options: Sequence[str] = ()) -> QuestionId:
        listed = [json.dumps(options)] if options else []
        number = self._ask(_keys(photo), [text, self._deadline(), event_data(Result("queued")), *listed])
        if not number:
            raise Refusal("photo_gone")
        return QuestionId(photo, number)

    def text(self, question: QuestionId) -> str:
        (text,) = self.known(question.photo, f"question:{question.number}")
        if text is None:
            raise Refusal("photo_gone")
        return text.decode()

    def options(self, question: QuestionId) -> list[str]:
        return list(json.loads(self.known(question.photo, f"options:{question.number}")[0] or "[]"))

    def mark(self, question: QuestionId, mark: Json) -> bool:
        """Keeps it with the question, and says whether it is the first."""
        (marked,) = self.known(question.photo, f"mark:{question.number}")
        self.learn(question.photo, {f"mark:{question.number}": json.dumps(mark)})
        return not marked

    def questions(self, photo: str) -> list[Json]:
        asked = (QuestionId(photo, number + 1) for number in range(self.count_questions(photo)))
        return [
            {
                "id": str(each),
                "question": self.text(each),
                "options": self.options(each),
                "mark": json.loads(self.known(photo, f"mark:{each.number}")[0] or "null"),
                "result": self.result(each).as_json(SHOWN_CANDIDATES),
            }
            for each in asked
        ]

    def open_questions(self, photo: str) -> list[tuple[QuestionId, str]]:
        """Those with no final result, oldest first, with their text."""
        fields = self.redis.hkeys(_keys(photo)[0])
        numbers = sorted(int(field[9:]) for field in fields if field.startswith(b"deadline:"))
        texts = self.known(photo, *(f"question:{number}" for number in numbers)) if numbers else []
        return [(QuestionId(photo, n), text.decode()) for n, text in zip(numbers, texts, strict=True) if text]

    def is_handed_over(self, question: QuestionId) -> bool:
        return bool(self.redis.hexists(_keys(question.photo)[0], f"glance:{question.number}"))

    def hand_over(self, question: QuestionId, glanced: Result) -> bool:
        """Tells the glance's candidates, and keeps its result in case the study gives none."""
        return bool(
            self._hand_over(_keys(question.photo), [question.number, to_json(glanced), _so_far(glanced)])
        )

    def claim(self, question: QuestionId) -> bool:
        """Whether the caller is the one study worker to answer it."""
        keys = _keys(question.photo)
        return self.is_handed_over(question) and bool(self._claim(keys, [question.number, self._deadline()]))

    def say(self, question: QuestionId, words: str) -> bool:
        """Tells more of the answer, or with no words only that it is coming. False if it is not wanted."""
        token = [json.dumps({"text": words})] if words else []
        return bool(self._say(_keys(question.photo), [question.number, self._deadline(), *token]))

    def finish(self, question: QuestionId, result: Result) -> None:
        events = [result.state, event_data(result), *([_so_far(result)] if result.candidates else [])]
        self._finish(_keys(question.photo), [question.number, to_json(result), *events])

    def give_up(self, question: QuestionId) -> None:
        """Ends an open question with the glance's result, or else with a spoken failure."""
        self.finish(question, self.glanced(question) or failure(REFUSALS["no_answer"]))

    def glanced(self, question: QuestionId) -> Result | None:
        (stored,) = self.known(question.photo, f"glance:{question.number}")
        return Result(**json.loads(stored)) if stored else None

    def result(self, question: QuestionId) -> Result:
        """The result so far. A question past its deadline ends here, so nobody waits in silence."""
        fields = (f"{name}:{question.number}" for name in ("result", "deadline", "glance"))
        stored, deadline, glanced, photo_state = self.known(question.photo, *fields, "state")
        if stored:
            return Result(**json.loads(stored))
        if not deadline:
            raise Refusal("photo_gone")
        if time.time() > float(deadline):
            self.give_up(question)
            return self.result(question)
        if glanced:
            return Result("running", candidates=json.loads(glanced)["candidates"])
        state: State = "running" if photo_state == b"running" else "queued"
        return Result(state)

    def events(self, question: QuestionId, after: str, wait: float = 0) -> tuple[list[Event], str]:
        """The question's events after an id, and the id to go on from."""
        streams = self.redis.xread({_keys(question.photo)[1]: after}, block=round(wait * 1000) or None)
        entries = streams[0][1] if streams else []
        events = [
            Event(entry.decode(), fields[b"name"].decode(), fields[b"data"].decode())
            for entry, fields in entries
            if int(fields[b"number"]) == question.number
        ]
        return events, entries[-1][0].decode() if entries else after

    def _deadline(self) -> float:
        return time.time() + self.settings.answer_seconds


def _so_far(result: Result) -> str:
    return event_data(Result("running", candidates=result.candidates))


def _keys(photo: str) -> list[str]:
    return [f"seesay:photo:{photo}", f"seesay:events:{photo}"]
