"""The study's jobs."""

from contextlib import suppress
from functools import cache, partial
from itertools import islice
from threading import Lock

from cachetools import LRUCache
from pydantic_core import to_json

from model.hearing import Hearing
from model.sentences import Refusal
from model.settings import read_settings
from model.study.asking import REMEMBERED, Turn
from model.study.notes import Notes
from model.study.scene import Scene
from model.study.study import Study
from worker import errands
from worker.connection import connect
from worker.queues import Queues
from worker.store import QuestionId, Store

scenes: LRUCache[str, Scene] = LRUCache(16)
"""Only a shortcut: each can be made again from what is in Redis."""
scenes_lock = Lock()  # Another thread empties it.


class Unwanted(Exception):
    """The question was deleted, or has had its final result."""


@cache
def loaded() -> tuple[Study, Store, Queues]:
    """Lives as long as the worker, which runs its jobs in its own process."""
    settings = read_settings()
    redis = connect(settings)
    return Study(settings), Store(redis, settings), Queues(redis, settings)


def study_photo(photo: str) -> None:
    """Works ahead, while the person asks."""
    if scene := _scene(photo):
        scene.prepare()


def study_question(photo: str) -> None:
    """Answers the photo's oldest open question, unless another worker is at it, and passes on the next."""
    with suppress(Refusal):  # The photo is gone.
        _study_question(photo)


def _study_question(photo: str) -> None:
    _, store, queues = loaded()
    # Looking at a question ends it if it is overdue, as one is whose worker has died.
    waiting = (each for each in store.open_questions(photo) if store.result(each[0]).spoken is None)
    for question, text in islice(waiting, 1):
        if store.claim(question):
            try:
                with suppress(Unwanted):
                    _answer(question, text)
            finally:
                store.give_up(question)  # Does nothing once it is answered.
                if store.open_questions(photo):
                    queues.study_question(photo)


@cache
def hearing() -> Hearing:
    study, store, _ = loaded()
    return Hearing(store.settings.listener, study.device)


def hear(name: str) -> None:
    errands.run(loaded()[1].redis, name, lambda recording: {"text": hearing().transcribe(recording)})


def forget_gone() -> None:
    """Drops what is cached of photos that were deleted or have expired."""
    store = loaded()[1]
    with scenes_lock:
        for photo in [photo for photo in scenes if store.known(photo, "state") == [None]]:
            del scenes[photo]


def _answer(question: QuestionId, text: str) -> None:
    study, store, _ = loaded()
    glanced, options = store.glanced(question), store.options(question)
    if glanced and (scene := _scene(question.photo)):
        if options:
            result = study.choose(scene, text, options, glanced)
        else:
            result = study.answer(
                scene, text, _earlier(question), glanced.candidates, partial(_say, question)
            )
        store.finish(question, result.after(glanced))


def _say(question: QuestionId, words: str) -> None:
    if not loaded()[1].say(question, words):
        raise Unwanted


def _earlier(question: QuestionId) -> list[Turn]:
    store = loaded()[1]
    turns = []
    for number in range(max(1, question.number - REMEMBERED), question.number):
        earlier = QuestionId(question.photo, number)
        result = store.result(earlier)
        turns.append(Turn(store.text(earlier), None if result.verdict == "cannot_tell" else result.answer))
    return turns


def _scene(photo: str) -> Scene | None:
    study, store, _ = loaded()
    with scenes_lock:
        if scene := scenes.get(photo):
            return scene
    picture, stored, fault = store.known(photo, "picture", "notes", "fault")
    if picture is None:
        return None
    try:
        notes = Notes.from_json(stored) if stored else None
        scene = study.scene(picture, fault.decode() if fault else None, notes)
    except Exception:
        store.learn(photo, {"study_by": "0"})
        raise
    if not notes:
        store.learn(photo, {"notes": scene.notes.to_json(), "described": to_json(scene.notes.described())})
    with scenes_lock:
        scenes[photo] = scene
    return scene
