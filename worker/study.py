"""The study's jobs."""

import re
import sys
import time
from contextlib import suppress
from functools import cache, partial
from threading import Lock
from typing import TYPE_CHECKING

from cachetools import TTLCache
from pydantic_core import to_json
from redis import RedisError

from model.problem import Problem
from model.result import Json
from model.secrecy import for_the_log
from model.sentences import Refusal
from model.settings import read_settings
from model.steps import step, watching
from model.study.asking import REMEMBERED, Turn
from model.study.notes import Notes
from model.study.scene import Scene
from model.study.study import Study
from worker.jobs import Unwanted, as_errand, line, on_failure, on_photo
from worker.store import QuestionId

if TYPE_CHECKING:
    from model.hearing import Hearing

scenes: TTLCache[str, Scene] = TTLCache(16, 15)
"""Only a shortcut: each can be made again from what is in Redis. One stays only while Redis keeps
confirming its photo, so a worker that is cut off forgets them all."""
scenes_lock = Lock()  # Another thread empties it.
hearing_lock = Lock()


@cache
def loaded() -> Study:
    """Lives as long as the worker, which runs its jobs in its own process."""
    return Study(read_settings())


@cache
def hearing() -> "Hearing":
    from model.hearing import Hearing

    return Hearing(read_settings().listener, loaded().device)


def load_hearing() -> None:
    try:
        with hearing_lock:
            hearing()
    except Exception as error:
        print(f"Voice will not work. {for_the_log(error)}", file=sys.stderr, flush=True)


@on_photo
def study_photo(photo: str) -> None:
    """Works ahead, while the person asks."""
    with watching(partial(_check_kept, photo)):
        _scene(photo).prepare()


@on_photo
def study_question(photo: str) -> None:
    """Answers the photo's oldest open question."""
    store = line().store
    for question, text in store.open_questions(photo)[:1]:
        with on_failure(partial(store.give_up, question)):
            _answer(question, text)


@as_errand
def hear(recording: bytes) -> Json:
    deadline = time.monotonic() + line().store.settings.answer_seconds  # Its sender waits no longer.
    while not hearing_lock.acquire(timeout=1):
        step()  # Waiting for it to load is not being stuck.
        if time.monotonic() > deadline:
            raise Refusal("not_heard")
    try:
        return {"text": hearing().transcribe(recording)}
    except Problem:
        raise Refusal("no_voice") from None
    finally:
        hearing_lock.release()


def forget_gone() -> None:
    """Drops what is cached of photos that were deleted or have expired."""
    with scenes_lock:
        gone, photos = bool(scenes.expire()), list(scenes)
    with suppress(RedisError):
        for photo in photos:  # In order of use, which putting them back keeps.
            (state,) = line().store.known(photo, "state")
            with scenes_lock:
                if (scene := scenes.pop(photo, None)) and state:
                    scenes[photo] = scene
            gone |= not state
    if gone:
        re.purge()  # Some patterns are made from the words of a question.


def _answer(question: QuestionId, text: str) -> None:
    study, store, said = loaded(), line().store, ""

    def say(words: str = "") -> None:
        nonlocal said
        if not store.say(question, said := said + words):
            raise Unwanted

    glanced, options = store.glanced(question), store.options(question)
    if not glanced:
        return
    say()
    # The reading goes on if only the question is stopped, since the next will need it.
    with watching(partial(_check_kept, question.photo)):
        scene = _scene(question.photo)
    with watching(say):
        if options:
            result = study.choose(scene, text, options, glanced)
        else:
            result = study.answer(scene, text, _earlier(question), glanced.candidates, say)
    store.finish(question, result.after(glanced))


def _check_kept(photo: str) -> None:
    if line().store.known(photo, "state") == [None]:
        raise Unwanted


def _earlier(question: QuestionId) -> list[Turn]:
    store = line().store
    turns = []
    for number in range(max(1, question.number - REMEMBERED), question.number):
        earlier = QuestionId(question.photo, number)
        result = store.result(earlier)
        turns.append(Turn(store.text(earlier), None if result.verdict == "cannot_tell" else result.answer))
    return turns


def _scene(photo: str) -> Scene:
    store = line().store
    with scenes_lock:
        if scene := scenes.pop(photo, None):
            scenes[photo] = scene
            return scene
    picture, stored, fault = store.known(photo, "picture", "notes", "fault")
    if picture is None:
        raise Unwanted
    with on_failure(lambda _: store.learn(photo, {"study_by": "0"})):
        notes = Notes.from_json(stored) if stored else None
        scene = loaded().scene(picture, fault.decode() if fault else None, notes)
    if not notes:
        store.learn(photo, {"notes": scene.notes.to_json(), "described": to_json(scene.notes.described())})
    with scenes_lock:
        scenes[photo] = scene
    return scene
