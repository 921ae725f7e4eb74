import pytest

from model.result import Result, failure
from model.sentences import Refusal
from model.settings import Settings
from worker.store import Client, Store

ANSWER = Result("done", "cat", 0.5, "unsure", "Not sure. Maybe cat.", "glance", [["cat", 0.5]], [], None, [])


@pytest.fixture
def store(redis):
    return Store(redis, Settings(keep_seconds=1000))


def test_the_first_final_result_wins(store):
    question = store.add_question(store.add_photo(Client("me"), b"pixels"), "What?")
    store.finish(question, ANSWER)
    store.finish(question, failure("Too late."))
    assert store.result(question) == ANSWER
    assert [event.name for event in store.events(question, "0")[0]] == ["queued", "candidates", "done"]


def test_a_write_after_a_delete_is_dropped(store, redis):
    photo = store.add_photo(Client("me"), b"pixels")
    question = store.add_question(photo, "What?")
    store.delete(photo)
    store.learn(photo, {"state": "done"})
    store.finish(question, ANSWER)
    with pytest.raises(Refusal):
        store.add_question(photo, "And now?")
    assert redis.keys() == []


def test_everything_expires_and_only_the_owners_use_renews_it(store, redis):
    photo = store.add_photo(Client("me"), b"pixels")
    store.finish(store.add_question(photo, "What?"), ANSWER)
    keys = redis.keys("seesay:[pe]*")
    assert all(0 < redis.ttl(key) <= 1000 for key in keys)
    for key in keys:
        redis.expire(key, 100)
    with pytest.raises(Refusal):
        store.use(photo, "you")
    assert all(redis.ttl(key) <= 100 for key in keys)
    store.use(photo, "me")
    assert all(redis.ttl(key) > 100 for key in keys)
