"""The glance's job."""

from functools import cache

import numpy as np

from model.glance import Glance
from model.photo import pixels_from
from model.settings import read_settings
from model.vgg import Look
from worker.connection import connect
from worker.queues import Queues
from worker.store import Store


@cache
def loaded() -> tuple[Glance, Store, Queues]:
    """Lives as long as the worker, which runs its jobs in its own process."""
    settings = read_settings()
    redis = connect(settings)
    return Glance(settings), Store(redis, settings), Queues(redis, settings)


def glance_at(photo: str) -> None:
    """Does what is missing for a photo: its features, then each open question in turn.

    An upload and a question both enqueue this, so no job waits for another, and questions finish
    in order however many workers there are."""
    glance, store, queues = loaded()
    state, for_study = store.known(photo, "state", "study_by")
    try:
        if look := _look(photo, glance, store):
            for question, text in store.open_questions(photo):
                if not for_study:
                    store.finish(question, glance.answer(look, text))
                elif not store.is_handed_over(question) and store.hand_over(
                    question, glance.answer(look, text)
                ):
                    queues.study_question(photo)
            # Only now, so that on a small machine the two take turns.
            if for_study and state != b"done":
                queues.study_photo(photo)
    except Exception:
        if store.known(photo, "state") != [b"done"]:
            store.learn(photo, {"state": "failed"})
        for question, _ in store.open_questions(photo):
            store.give_up(question)
        raise


def _look(photo: str, glance: Glance, store: Store) -> Look | None:
    field = f"features:{glance.digest[:12]}"
    features, fault = store.known(photo, field, "fault")
    if features is not None:
        return Look(np.frombuffer(features, np.float16), fault.decode() if fault else None)
    (pixels,) = store.known(photo, "pixels")
    if pixels is None:
        return None
    store.learn(photo, {"state": "running"})
    look = glance.look(pixels_from(pixels))
    store.learn(photo, {field: look.features.tobytes(), "fault": look.fault or "", "state": "done"})
    return look
