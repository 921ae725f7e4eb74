import time
from unittest.mock import Mock

import pytest
from rq.serializers import JSONSerializer

from benchmarks.cards import label, photographed
from model.photo import decode
from model.result import Result
from model.settings import Settings
from tests.pictures import saved
from worker import study as jobs
from worker.process import Worker
from worker.queues import Queues
from worker.store import Store

GLANCED = Result("done", "box", 0.4, "unsure", "Not sure. Maybe box.", "glance", [["box", 0.4]], [])
SOUP = decode(saved(photographed(label(["Tomato Soup"]))), with_picture=True)


@pytest.fixture
def store(redis):
    return Store(redis, Settings())


@pytest.fixture
def queues(redis):
    return Queues(redis, Settings())


@pytest.fixture
def work(study, redis, store, queues, monkeypatch):
    monkeypatch.setattr(jobs, "loaded", lambda: (study, store, queues))
    monkeypatch.setattr(study, "reader", Mock(wraps=study.reader))
    return lambda: Worker(["study"], connection=redis, serializer=JSONSerializer).work(burst=True)


@pytest.fixture
def photo(store):
    photo = store.add_photo("me", SOUP.pixels.tobytes(), SOUP.picture)
    store.learn(photo, {"state": "done"})
    return photo


def glanced(store, photo, text="What is this?"):
    question = store.add_question(photo, text)
    assert store.hand_over(question, GLANCED)
    return question


def names(store, question):
    return [event.name for event in store.events(question, "0")[0]]


def test_a_photo_is_done_once_read_and_is_not_read_again_by_another_worker(study, store, queues, work, photo):
    assert store.describe(photo)["state"] == "running"
    queues.study_photo(photo)
    work()
    assert (store.describe(photo)["state"], store.describe(photo)["text"]) == ("done", ["Tomato Soup"])
    jobs.scenes.clear()
    question = glanced(store, photo)
    queues.study_question(photo)
    work()
    assert (store.result(question).spoken, store.result(question).candidates) == (
        "Tomato Soup.",
        GLANCED.candidates,
    )
    assert study.reader.read.call_count == 1


def test_questions_go_before_photos(queues):
    queues.study_photo("one")
    queues.study_question("other")
    assert [job.args[0] for job in queues.study.jobs] == ["other", "one"]


def test_a_question_waits_for_the_one_before_it_that_another_worker_has(store, queues, work, photo):
    first, second, third = (glanced(store, photo) for _ in range(3))
    assert store.claim(first)
    queues.study_question(photo)
    work()
    assert [store.result(question).state for question in (first, second)] == ["running", "running"]
    store.give_up(first)
    queues.study_question(photo)
    work()
    assert names(store, second) == names(store, third) == ["queued", "candidates", "token", "done"]


def test_the_glance_answers_when_the_study_fails(study, store, queues, work, photo):
    study.reader.read.side_effect = MemoryError
    question = glanced(store, photo)
    queues.study_question(photo)
    work()
    assert (store.result(question), store.describe(photo)["state"]) == (GLANCED, "failed")


def test_the_glance_answers_when_the_study_is_late_and_that_stands(store, photo, monkeypatch):
    question = glanced(store, photo)
    assert store.result(question).spoken is None
    monkeypatch.setattr("worker.store.time", Mock(time=lambda: time.time() + 31))
    assert store.result(question) == GLANCED
    assert not store.claim(question)
    assert not store.say(question, "Too late.")
    assert names(store, question) == ["queued", "candidates", "done"]


def test_deleting_stops_the_work_and_empties_the_cache(study, redis, store, queues, work, photo, monkeypatch):
    pieces = []

    def reply(*_):
        for piece in ["There is a card. ", "It is pale. ", "It is flat. "]:
            store.delete(photo)
            pieces.append(piece)
            yield piece

    monkeypatch.setattr(study.chat, "reply", reply)
    glanced(store, photo, "Describe this")
    queues.study_question(photo)
    work()
    assert (len(pieces), redis.keys("seesay:*"), photo in jobs.scenes) == (1, [], True)
    jobs.forget_gone()
    assert photo not in jobs.scenes


def test_unless_told_the_web_part_expects_a_study_once_it_has_heard_from_one(redis, queues):
    queues.say_ready("glance", 60)
    assert (queues.has_study(), queues.are_ready()) == (False, True)
    assert not Queues(redis, Settings(study=True)).are_ready()
    queues.say_ready("study", 60)
    redis.delete("seesay:ready:study")
    assert (queues.has_study(), queues.are_ready()) == (True, False)
    assert Queues(redis, Settings(study=False)).are_ready()
