from unittest.mock import DEFAULT, Mock

import pytest
from rq.serializers import JSONSerializer

from benchmarks.cards import label, photographed
from model.photo import decode
from model.problem import Problem
from model.result import Result, failure
from model.study.smol.reasoner import Reasoner
from tests.pictures import saved
from worker import study as jobs
from worker.process import Worker
from worker.queues import TAKES
from worker.store import Client

GLANCED = Result("done", "box", 0.4, "unsure", "Not sure. Maybe box.", "glance", [["box", 0.4]], [], None, [])
SOUP = decode(saved(photographed(label(["Tomato Soup"]))), with_picture=True)


@pytest.fixture
def work(study, redis, line, monkeypatch):
    monkeypatch.setattr(jobs, "loaded", lambda: study)
    monkeypatch.setattr(study, "reader", Mock(wraps=study.reader))

    def until_idle():
        line.sweep()
        Worker(TAKES["study"], connection=redis, serializer=JSONSerializer).work(burst=True)

    return until_idle


@pytest.fixture
def photo(store):
    photo = store.add_photo(Client("me"), SOUP.pixels.tobytes(), SOUP.picture)
    store.learn(photo, {"state": "done"})
    return photo


def glanced(store, photo, text="What is this?"):
    question = store.add_question(photo, text)
    assert store.hand_over(question, GLANCED)
    return question


def names(store, question):
    return [event.name for event in store.events(question, "0")[0]]


def test_a_photo_is_done_once_read_and_is_not_read_again_by_another_worker(study, store, work, photo):
    assert store.describe(photo)["state"] == "running"
    work()
    assert (store.describe(photo)["state"], store.describe(photo)["text"]) == ("done", ["Tomato Soup"])
    jobs.scenes.clear()
    question = glanced(store, photo)
    work()
    assert (store.result(question).spoken, store.result(question).candidates) == (
        "Tomato Soup.",
        GLANCED.candidates,
    )
    assert study.reader.read.call_count == 1


def test_questions_go_before_photos(study, line, store, work, photo):
    other = store.add_photo(Client("you"), SOUP.pixels.tobytes(), SOUP.picture)
    store.learn(other, {"state": "done"})
    line.advance(photo)
    question, found = glanced(store, other), []
    study.reader.read.side_effect = lambda _: found.append(store.result(question).state) or DEFAULT
    work()
    assert found == ["running", "done"]


def test_a_question_waits_for_the_one_before_it_that_another_worker_has(line, store, work, photo):
    first, second, third = (glanced(store, photo) for _ in range(3))
    hold = line.hold("study_question", photo)
    work()
    assert [store.result(question).state for question in (first, second)] == ["running", "running"]
    store.give_up(first)
    line.release(hold)
    work()
    assert names(store, second) == names(store, third) == ["queued", "candidates", "token", "done"]


def test_the_glance_answers_when_the_study_fails(study, store, work, photo):
    study.reader.read.side_effect = MemoryError
    question = glanced(store, photo)
    work()
    assert (store.result(question), store.describe(photo)["state"]) == (GLANCED, "failed")


def test_stopping_ends_the_work_within_a_token(store, work, photo, monkeypatch):
    question, tokens = glanced(store, photo, "Describe this"), []

    def count(*arguments, decode=Reasoner.decode, **named):
        tokens.append(1)
        if len(tokens) == 5:
            store.finish(question, failure("Stopped."))
            store.learn(photo, {"described": "{}"})
        return decode(*arguments, **named)

    monkeypatch.setattr(Reasoner, "decode", count)
    work()
    assert len(tokens) == 5


def test_deleting_stops_the_work_and_empties_the_cache(study, redis, store, work, photo, monkeypatch):
    pieces = []

    def reply(*_):
        for piece in ["There is a card. ", "It is pale. ", "It is flat. "]:
            store.delete(photo)
            pieces.append(piece)
            yield piece

    monkeypatch.setattr(Reasoner, "write", reply)
    glanced(store, photo, "Describe this")
    work()
    assert (len(pieces), redis.keys("seesay:[pe]*"), photo in jobs.scenes) == (1, [], True)
    jobs.forget_gone()
    assert photo not in jobs.scenes


def test_a_listener_that_does_not_load_is_said_not_to_work(line, redis, monkeypatch):
    monkeypatch.setattr(jobs, "hearing", Mock(side_effect=Problem("It is cut short.")))
    redis.set("seesay:errand:mine", b"sound")
    jobs.hear("mine")
    assert redis.lpop("seesay:reply:mine") == b'{"refusal": "no_voice"}'
