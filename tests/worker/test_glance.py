from unittest.mock import Mock

import pytest
import torch
from rq.serializers import JSONSerializer

from model.glance import Glance
from model.manifest import read_bundle
from model.photo import decode
from model.problem import FULL_GPU
from model.retraining.live import put_live
from model.sentences import REFUSALS
from model.settings import Settings
from tests.pictures import saved, scene
from worker import jobs
from worker.bundles import publish
from worker.process import Worker
from worker.store import Client


@pytest.fixture(scope="module")
def loaded():
    return Glance(Settings())


@pytest.fixture
def vgg(loaded, redis, store, monkeypatch):
    """The real network, with its calls counted."""
    monkeypatch.setattr("worker.glance.loaded", lambda: loaded)
    monkeypatch.setattr(loaded, "vgg", Mock(wraps=loaded.vgg))
    return loaded.vgg


@pytest.fixture
def photo(store):
    return store.add_photo(Client("me"), decode(saved(scene())).pixels.tobytes())


def work(redis, photo):
    jobs.line().queues.enqueue("glance_at", photo)
    Worker(["glance"], connection=redis, serializer=JSONSerializer).work(burst=True)


def test_a_second_question_does_not_run_vgg_again(redis, store, vgg, photo):
    results = []
    for _ in range(2):
        question = store.add_question(photo, "What color is the ball?")
        work(redis, photo)
        results.append(store.result(question))
    assert vgg.call_count == 1
    assert results[0].state == "done"
    assert results[0] == results[1]


def test_questions_finish_in_order(redis, store, vgg, photo):
    for _ in range(12):
        store.add_question(photo, "What is this?")
    work(redis, photo)
    entries = redis.xrange(f"seesay:events:{photo}")
    assert [int(fields[b"number"]) for _, fields in entries if fields[b"name"] == b"done"] == list(
        range(1, 13)
    )


@pytest.mark.parametrize(
    ("error", "reason", "logged"),
    [
        (KeyError("Marker"), "no_answer", "KeyError"),
        (torch.OutOfMemoryError("CUDA out of memory."), "short_of_memory", FULL_GPU),
    ],
)
def test_a_failure_is_said_and_the_next_question_tries_again(
    redis, store, vgg, photo, capfd, error, reason, logged
):
    vgg.side_effect = error
    first = store.add_question(photo, "What is this?")
    work(redis, photo)
    assert (store.result(first).state, store.describe(photo)["state"]) == ("failed", "failed")
    log = "".join(capfd.readouterr())
    assert (store.result(first).spoken, logged in log, "Marker" in log) == (REFUSALS[reason], True, False)
    vgg.side_effect = None
    second = store.add_question(photo, "What is this?")
    work(redis, photo)
    assert (store.result(second).state, store.describe(photo)["state"]) == ("done", "done")


def test_a_deleted_photo_costs_nothing(redis, store, vgg, photo):
    store.delete(photo)
    work(redis, photo)
    assert vgg.call_count == 0
    assert redis.keys("seesay:*") == [b"seesay:metrics"]


def test_a_stored_photo_is_looked_at_again_for_a_promoted_attention(
    redis, store, vgg, loaded, photo, tmp_path
):
    before = store.add_question(photo, "What is this?")
    work(redis, photo)
    put_live(tmp_path, read_bundle("attention"))
    publish(redis, tmp_path)
    after = []
    for _ in range(2):
        after.append(store.add_question(photo, "What is this?"))
        work(redis, photo)
    loaded.serve(read_bundle("lstm"))
    assert (store.result(before).looked, vgg.call_count) == (None, 2)
    assert store.result(after[0]).looked
    assert store.result(after[0]) == store.result(after[1])
