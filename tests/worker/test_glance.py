from unittest.mock import Mock

import pytest
from rq.serializers import JSONSerializer

from model.glance import Glance
from model.photo import decode
from model.settings import Settings
from tests.pictures import saved, scene
from worker.bundles import Follower
from worker.process import Worker
from worker.queues import Queues
from worker.store import Store


@pytest.fixture(scope="module")
def loaded():
    return Glance(Settings())


@pytest.fixture
def store(redis):
    return Store(redis, Settings())


@pytest.fixture
def vgg(loaded, redis, store, monkeypatch):
    """The real network, with its calls counted."""
    monkeypatch.setattr("worker.glance.loaded", lambda: (loaded, store, Queues(redis, Settings())))
    monkeypatch.setattr("worker.glance.follower", lambda: Follower(redis, loaded, Settings()))
    monkeypatch.setattr(loaded, "vgg", Mock(wraps=loaded.vgg))
    return loaded.vgg


@pytest.fixture
def photo(store):
    return store.add_photo("me", decode(saved(scene())).pixels.tobytes())


def work(redis, photo):
    Queues(redis, Settings()).glance_at(photo)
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


def test_a_failure_is_said_and_the_next_question_tries_again(redis, store, vgg, photo):
    vgg.side_effect = MemoryError
    first = store.add_question(photo, "What is this?")
    work(redis, photo)
    assert (store.result(first).state, store.describe(photo)["state"]) == ("failed", "failed")
    vgg.side_effect = None
    second = store.add_question(photo, "What is this?")
    work(redis, photo)
    assert (store.result(second).state, store.describe(photo)["state"]) == ("done", "done")


def test_a_deleted_photo_costs_nothing(redis, store, vgg, photo):
    store.delete(photo)
    work(redis, photo)
    assert vgg.call_count == 0
    assert redis.keys("seesay:*") == []
