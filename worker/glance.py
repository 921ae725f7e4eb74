"""The glance's jobs."""

import json
from collections.abc import Callable
from functools import cache

import numpy as np

from model.glance import Glance
from model.photo import pixels_from
from model.regions import REGION
from model.result import Json, Result
from model.sentences import Refusal
from model.settings import read_settings
from model.steps import step
from model.vgg import Look
from worker.following import Follower
from worker.jobs import as_errand, line, on_failure, on_photo
from worker.store import QuestionId, Store


@cache
def loaded() -> Glance:
    """Lives as long as the worker, which runs its jobs in its own process."""
    return Glance(read_settings())


@cache
def follower() -> Follower:
    return Follower(line().redis, loaded(), line().store.settings)


@on_photo
def glance_at(photo: str) -> None:
    """Does what is missing for a photo: its features, then each open question in turn."""
    glance, store = loaded(), line().store
    state, for_study = store.known(photo, "state", "study_by")

    def give_up(reason: str) -> None:
        if store.known(photo, "state") != [b"done"]:
            store.learn(photo, {"state": "failed"})
        for question, _ in store.open_questions(photo):
            if not store.is_handed_over(question):
                store.give_up(question, reason)

    with on_failure(give_up):
        follower().catch_up()  # Between jobs, so that none meets two bundles.
        if state != b"done":
            store.learn(photo, {"state": "running"})
        if look := _look(photo, glance, store):
            if for_study:  # Its candidates need not wait, but a final answer comes after the photo is done.
                _answer_all(photo, look, store.hand_over)
            if state != b"done":
                store.learn(photo, {"suggestions": json.dumps(glance.suggestions(look)), "state": "done"})
            _answer_all(photo, look, store.hand_over if for_study else store.finish)


@as_errand
def match(content: bytes) -> Json:
    """What the similarity models are asked."""
    glance, store, wanted = loaded(), line().store, json.loads(content)
    follower().catch_up()
    if "photo" not in wanted:
        return glance.vector(question=[wanted["question"]], answer=[wanted["answer"]])
    if store.known(wanted["photo"], "broken") != [None]:
        raise Refusal("bad_photo")
    if not (look := _look(wanted["photo"], glance, store)):
        raise Refusal("photo_gone")
    if "answer" in wanted:
        return {"questions": glance.questions_for(look, wanted["answer"])}
    return glance.vector(photo=look.features[None])


def _answer_all(photo: str, look: Look, tell: Callable[[QuestionId, Result], object]) -> None:
    store = line().store
    for question, text in store.open_questions(photo):
        step()
        if not store.is_handed_over(question):
            tell(question, loaded().answer(look, text, store.options(question)))


def _look(photo: str, glance: Glance, store: Store) -> Look | None:
    features_field, regions_field = (f"{name}:{glance.digest[:12]}" for name in ("features", "regions"))
    features, regions, fault = store.known(photo, features_field, regions_field, "fault")
    if features and (regions or not glance.answerer.attends):
        grid = np.frombuffer(regions, np.float16).reshape(-1, REGION) if regions else None
        return Look(np.frombuffer(features, np.float16), fault.decode() if fault else None, grid)
    (pixels,) = store.known(photo, "pixels")
    if pixels is None:
        return None
    look = glance.look(pixels_from(pixels))
    found = {features_field: look.features.tobytes(), "fault": (look.fault or "").encode()}
    store.learn(photo, found | ({} if look.regions is None else {regions_field: look.regions.tobytes()}))
    return look
