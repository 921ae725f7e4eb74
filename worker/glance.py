"""The glance's jobs."""

import json
from functools import cache

import numpy as np

from model.glance import Glance
from model.photo import pixels_from
from model.regions import REGION
from model.result import Json
from model.sentences import Refusal
from model.settings import read_settings
from model.vgg import Look
from worker import errands
from worker.bundles import Follower
from worker.connection import connect
from worker.queues import Queues
from worker.store import Store


@cache
def loaded() -> tuple[Glance, Store, Queues]:
    """Lives as long as the worker, which runs its jobs in its own process."""
    settings = read_settings()
    redis = connect(settings)
    return Glance(settings), Store(redis, settings), Queues(redis, settings)


@cache
def follower() -> Follower:
    glance, store, _ = loaded()
    return Follower(store.redis, glance, store.settings)


def glance_at(photo: str) -> None:
    """Does what is missing for a photo: its features, then each open question in turn.

    An upload and a question both enqueue this, so no job waits for another, and questions finish
    in order however many workers there are."""
    glance, store, queues = loaded()
    follower().catch_up()  # Between jobs, so that none meets two bundles.
    state, for_study = store.known(photo, "state", "study_by")
    try:
        if look := _look(photo, glance, store):
            for question, text in store.open_questions(photo):
                if store.is_handed_over(question):
                    continue
                result = glance.answer(look, text, store.options(question))
                if not for_study:
                    store.finish(question, result)
                elif store.hand_over(question, result):
                    queues.study_question(photo)
            if state != b"done":
                store.learn(photo, {"suggestions": json.dumps(glance.suggestions(look)), "state": "done"})
            # Only now, so that on a small machine the two take turns.
            if for_study and state != b"done":
                queues.study_photo(photo)
    except Exception:
        if store.known(photo, "state") != [b"done"]:
            store.learn(photo, {"state": "failed"})
        for question, _ in store.open_questions(photo):
            store.give_up(question)
        raise


def match(name: str) -> None:
    """The errands of the similarity models."""
    glance, store, _ = loaded()
    follower().catch_up()

    def work(content: bytes) -> Json:
        wanted = json.loads(content)
        if "photo" not in wanted:
            return glance.vector(question=[wanted["question"]], answer=[wanted["answer"]])
        if not (look := _look(wanted["photo"], glance, store)):
            raise Refusal("photo_gone")
        if "answer" in wanted:
            return {"questions": glance.questions_for(look, wanted["answer"])}
        return glance.vector(photo=look.features[None])

    errands.run(store.redis, name, work)


def _look(photo: str, glance: Glance, store: Store) -> Look | None:
    features_field, regions_field = (f"{name}:{glance.digest[:12]}" for name in ("features", "regions"))
    features, regions, fault = store.known(photo, features_field, regions_field, "fault")
    if features and (regions or not glance.answerer.attends):
        grid = np.frombuffer(regions, np.float16).reshape(-1, REGION) if regions else None
        return Look(np.frombuffer(features, np.float16), fault.decode() if fault else None, grid)
    pixels, state = store.known(photo, "pixels", "state")
    if pixels is None:
        return None
    if state != b"done":
        store.learn(photo, {"state": "running"})
    look = glance.look(pixels_from(pixels))
    found = {features_field: look.features.tobytes(), "fault": (look.fault or "").encode()}
    store.learn(photo, found | ({} if look.regions is None else {regions_field: look.regions.tobytes()}))
    return look
