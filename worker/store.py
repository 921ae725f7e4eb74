"""What Redis holds about a photo.

A photo is one hash and one stream of events, with its questions inside them, so that all of it
expires or is deleted together. A question's id is its photo's id, a hyphen and its number.
"""

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic_core import to_json
from redis import Redis

from model.faults import advice
from model.limits import SHOWN_CANDIDATES
from model.result import Json, Result, State, failure
from model.sentences import REFUSALS, Refusal
from model.settings import Settings
from worker import metrics, scripts
from worker.presence import alive_key
from worker.scripts import keys_of

QUESTIONS_PER_PHOTO = 100


class Client(NamedTuple):
    owner: str
    address: str = ""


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
        self._add, self._touch, self._learn, self._ask, self._delete = map(
            redis.register_script, (scripts.ADD, scripts.TOUCH, scripts.LEARN, scripts.ASK, scripts.DELETE)
        )
        self._hand_over, self._say, self._place, self._finish = map(
            redis.register_script, (scripts.HAND_OVER, scripts.SAY, scripts.PLACE, scripts.FINISH)
        )
        self._room = json.dumps(
            {
                "glance": settings.max_waiting,
                "study": settings.max_waiting_study,
                "photos": settings.max_photos,
                "bytes": settings.max_megabytes * 1e6,
                "questions": QUESTIONS_PER_PHOTO,
                "shared": settings.is_shared,
            }
        )

    def check_room(self, client: Client, with_study: bool) -> None:
        self._admit(client, with_study)

    def add_photo(self, client: Client, pixels: bytes, picture: bytes = b"") -> str:
        """A photo with a picture is for the study too."""
        return self._admit(client, bool(picture), pixels, picture)

    def _admit(self, client: Client, with_study: bool, *content: bytes) -> str:
        photo, seconds = secrets.token_hex(16), (self.settings.keep_seconds, self.settings.answer_seconds)
        if refused := self._add(
            keys_of(photo), [self._room, " ".join(client), int(with_study), *seconds, *content]
        ):
            raise Refusal(refused.decode())
        return photo

    def use(self, photo: str, owner: str) -> None:
        """Starts the photo's lifetime again. To anyone but its owner, it is gone."""
        if not self._touch(keys_of(photo), [owner, self.settings.keep_seconds]):
            raise Refusal("photo_gone")

    def delete(self, photo: str) -> None:
        self._delete(keys_of(photo))

    def known(self, photo: str, *fields: str) -> list[bytes | None]:
        return list(self.redis.hmget(keys_of(photo)[0], fields))

    def learn(self, photo: str, fields: Mapping[str, bytes | str]) -> None:
        self._learn(keys_of(photo), [part for field in fields.items() for part in field])

    def describe(self, photo: str) -> Json:
        fields = ("state", "fault", "study_by", "described", "suggestions")
        state, fault, study_by, described, suggestions = self.known(photo, *fields)
        if state is None:
            raise Refusal("photo_gone")
        if study_by and not described and state == b"done":
            state = b"running" if self.redis.time()[0] < float(study_by) else b"failed"
        found: Json = {"state": state.decode(), "advice": advice(fault.decode() if fault else None)}
        found |= {"text": [], "barcodes": [], "suggestions": json.loads(suggestions or "[]")}
        return found | dict(json.loads(described or "{}"))

    def count_questions(self, photo: str) -> int:
        return int(self.known(photo, "questions")[0] or 0)

    def add_question(self, photo: str, text: str, options: Sequence[str] = ()) -> QuestionId:
        asked: list[str | int] = [
            text,
            json.dumps(options),
            self.settings.answer_seconds,
            event_data(Result("queued")),
        ]
        if isinstance(number := self._ask(keys_of(photo), [self._room, *asked]), bytes):
            raise Refusal(number.decode())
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
        fields = self.redis.hkeys(keys_of(photo)[0])
        numbers = sorted(int(field[9:]) for field in fields if field.startswith(b"deadline:"))
        texts = self.known(photo, *(f"question:{number}" for number in numbers)) if numbers else []
        return [(QuestionId(photo, n), text.decode()) for n, text in zip(numbers, texts, strict=True) if text]

    def is_handed_over(self, question: QuestionId) -> bool:
        return bool(self.redis.hexists(keys_of(question.photo)[0], f"glance:{question.number}"))

    def hand_over(self, question: QuestionId, glanced: Result) -> bool:
        """Tells the glance's candidates, and keeps its result in case the study gives none."""
        return bool(
            self._hand_over(keys_of(question.photo), [question.number, to_json(glanced), _so_far(glanced)])
        )

    def say(self, question: QuestionId, so_far: str) -> bool:
        """Tells any more of the answer, or only that it is coming. False if it is not wanted."""
        escaped = json.dumps(so_far)[1:-1]
        return bool(
            self._say(keys_of(question.photo), [question.number, self.settings.answer_seconds, escaped])
        )

    def tell_place(self, question: QuestionId, place: int | None) -> None:
        """Being next is news only to someone who was not."""
        result = self.result(question)
        if place and place != (result.place or 1):
            self._place(
                keys_of(question.photo), [question.number, place, event_data(replace(result, place=place))]
            )

    def finish(self, question: QuestionId, result: Result) -> None:
        events = [result.state, event_data(result), *([_so_far(result)] if result.candidates else [])]
        if seconds := self._finish(keys_of(question.photo), [question.number, to_json(result), *events]):
            verdict = result.verdict if result.state == "done" else "failed"
            metrics.observe(
                self.redis, {"answer": float(seconds)}, f"verdicts {verdict} {result.source or 'none'}"
            )

    def give_up(self, question: QuestionId, reason: str = "") -> None:
        """Ends an open question with the glance's result, or else with the reason. A particular
        reason is of more use than the glance's "I can't tell"."""
        glanced = self.glanced(question)
        if reason and glanced and glanced.verdict == "cannot_tell":
            glanced = None
        self.finish(question, glanced or failure(reason or REFUSALS["no_answer"]))

    def glanced(self, question: QuestionId) -> Result | None:
        (stored,) = self.known(question.photo, f"glance:{question.number}")
        return Result(**json.loads(stored)) if stored else None

    def result(self, question: QuestionId) -> Result:
        """The result so far. A question past its deadline ends here, so that nobody waits in silence,
        but it has longer while a worker is there to take it."""
        fields = [
            *(f"{name}:{question.number}" for name in ("result", "deadline", "glance")),
            "state",
            "place",
        ]
        with self.redis.pipeline(transaction=False) as together:
            together.hmget(keys_of(question.photo)[0], fields).time()
            (stored, deadline, glanced, photo_state, place), (now, micro) = together.execute()
        if stored:
            return Result(**json.loads(stored))
        if not deadline:
            raise Refusal("photo_gone")
        late, grace = (
            now + micro / 1e6 - float(deadline),
            self.settings.longest_wait - self.settings.answer_seconds,
        )
        if late > grace or (late > 0 and not self.redis.exists(alive_key("study" if glanced else "glance"))):
            self.give_up(question)
            return self.result(question)
        state: State = "running" if glanced or photo_state == b"running" else "queued"
        candidates = json.loads(glanced)["candidates"] if glanced else ()
        return Result(state, candidates=candidates, place=int(place) if place else None)

    def events(self, question: QuestionId, after: str, wait: float = 0) -> tuple[list[Event], str]:
        """The question's events after an id, and the id to go on from."""
        streams = self.redis.xread({keys_of(question.photo)[1]: after}, block=round(wait * 1000) or None)
        entries = streams[0][1] if streams else []
        events = [
            Event(entry.decode(), fields[b"name"].decode(), fields[b"data"].decode())
            for entry, fields in entries
            if int(fields[b"number"]) == question.number
        ]
        return events, entries[-1][0].decode() if entries else after


def _so_far(result: Result) -> str:
    return event_data(Result("running", candidates=result.candidates))
