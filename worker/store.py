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

PHOTOS = "seesay:photos"  # Each stored photo's id, scored by when it expires.

_TOUCH = """
if redis.call('HGET', KEYS[1], 'owner') ~= ARGV[1] then return 0 end
redis.call('EXPIRE', KEYS[1], ARGV[2])
redis.call('EXPIRE', KEYS[2], ARGV[2])
redis.call('ZADD', KEYS[3], ARGV[3], ARGV[4])
redis.call('EXPIRE', KEYS[3], ARGV[2])
return 1
"""

# A write after a delete is dropped, so that it cannot bring the photo back.
_LEARN = """
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], unpack(ARGV)) end
"""

_ASK = """
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
local number = redis.call('HINCRBY', KEYS[1], 'questions', 1)
redis.call('HSET', KEYS[1], 'question:' .. number, ARGV[1], 'deadline:' .. number, ARGV[2])
redis.call('XADD', KEYS[2], '*', 'number', number, 'name', 'queued', 'data', ARGV[3])
redis.call('PEXPIRE', KEYS[2], redis.call('PTTL', KEYS[1]))
return number
"""

# Only an open question has a deadline. Taking it away is what lets the first final result win.
_FINISH = """
if redis.call('HDEL', KEYS[1], 'deadline:' .. ARGV[1]) == 0 then return end
redis.call('HSET', KEYS[1], 'result:' .. ARGV[1], ARGV[2])
for at = 3, #ARGV, 2 do
  redis.call('XADD', KEYS[2], '*', 'number', ARGV[1], 'name', ARGV[at], 'data', ARGV[at + 1])
end
"""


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
        self._touch, self._learn, self._ask, self._finish = map(
            redis.register_script, (_TOUCH, _LEARN, _ASK, _FINISH)
        )

    def count_photos(self) -> int:
        return int(self.redis.pipeline().zremrangebyscore(PHOTOS, 0, time.time()).zcard(PHOTOS).execute()[1])

    def add_photo(self, owner: str, pixels: bytes) -> str:
        photo = secrets.token_hex(16)
        key, keep = _keys(photo)[0], self.settings.keep_seconds
        with self.redis.pipeline() as together:
            together.hset(key, mapping={"owner": owner, "state": "queued", "pixels": pixels}).expire(
                key, keep
            )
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
        state, fault = self.known(photo, "state", "fault")
        if state is None:
            raise Refusal("photo_gone")
        found = {"state": state.decode(), "advice": advice(fault.decode() if fault else None)}
        return found | {"text": [], "barcodes": [], "suggestions": []}

    def count_questions(self, photo: str) -> int:
        return int(self.known(photo, "questions")[0] or 0)

    def add_question(self, photo: str, text: str) -> QuestionId:
        deadline = time.time() + self.settings.answer_seconds
        number = self._ask(_keys(photo), [text, deadline, event_data(Result("queued"))])
        if not number:
            raise Refusal("photo_gone")
        return QuestionId(photo, number)

    def text(self, question: QuestionId) -> str:
        (text,) = self.known(question.photo, f"question:{question.number}")
        if text is None:
            raise Refusal("photo_gone")
        return text.decode()

    def open_questions(self, photo: str) -> list[tuple[QuestionId, str]]:
        """Those with no final result, oldest first, with their text."""
        fields = self.redis.hkeys(_keys(photo)[0])
        numbers = sorted(int(field[9:]) for field in fields if field.startswith(b"deadline:"))
        texts = self.known(photo, *(f"question:{number}" for number in numbers)) if numbers else []
        return [(QuestionId(photo, n), text.decode()) for n, text in zip(numbers, texts, strict=True) if text]

    def finish(self, question: QuestionId, result: Result) -> None:
        events: Sequence[str] = (result.state, event_data(result))
        if result.candidates:
            so_far = Result("running", candidates=result.candidates)
            events = ("candidates", event_data(so_far), *events)
        self._finish(_keys(question.photo), [question.number, to_json(result), *events])

    def result(self, question: QuestionId) -> Result:
        """The result so far. A question past its deadline fails here, so nobody waits in silence."""
        fields = (f"result:{question.number}", f"deadline:{question.number}", "state")
        stored, deadline, photo_state = self.known(question.photo, *fields)
        if stored:
            return Result(**json.loads(stored))
        if not deadline:
            raise Refusal("photo_gone")
        if time.time() > float(deadline):
            self.finish(question, failure(REFUSALS["no_answer"]))
            return self.result(question)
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


def _keys(photo: str) -> list[str]:
    return [f"seesay:photo:{photo}", f"seesay:events:{photo}"]
