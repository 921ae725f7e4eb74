"""The glance's job."""

import json
from functools import cache

import numpy as np

from model.faults import advice, find_fault
from model.glance import Glance
from model.photo import pixels_from
from model.result import failure
from model.sentences import REFUSALS
from model.settings import read_settings
from model.vgg import Look
from worker.connection import connect
from worker.store import Store


@cache
def loaded() -> tuple[Glance, Store]:
    """Lives as long as the worker, which runs its jobs in its own process."""
    settings = read_settings()
    store = Store(connect(settings), settings)
    return Glance(settings), store


def glance_at(photo: str) -> None:
    """Does what is missing for a photo: its features, then each open question in turn.

    An upload and a question both enqueue this, so no job waits for another, and questions finish
    in order however many workers there are."""
    glance, store = loaded()
    try:
        if look := _look(photo, glance, store):
            for question, text in store.open_questions(photo):
                store.finish(question, glance.answer(look, text))
    except Exception:
        if store.known(photo, "state") != [b"done"]:
            store.learn(photo, {"state": "failed"})
        for question, _ in store.open_questions(photo):
            store.finish(question, failure(REFUSALS["no_answer"]))
        raise


def _look(photo: str, glance: Glance, store: Store) -> Look | None:
    field = f"features:{glance.digest[:12]}"
    stored, features = store.known(photo, "pixels", field)
    if stored is None:
        return None
    pixels = pixels_from(stored)
    fault = find_fault(pixels)
    if features is not None:
        return Look(np.frombuffer(features, np.float16), fault)
    store.learn(photo, {"state": "running"})
    look = Look(glance.vgg([pixels])[0], fault)
    store.learn(photo, {field: look.features.tobytes(), "advice": json.dumps(advice(fault)), "state": "done"})
    return look
