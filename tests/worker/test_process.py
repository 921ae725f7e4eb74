"""Real worker processes, and what happens to their questions when they go wrong."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from threading import Barrier, BrokenBarrierError
from types import SimpleNamespace

import pytest
from redis import Redis

from app.keeper import Keeper
from benchmarks.cards import label, photographed
from benchmarks.parts import parts, running
from benchmarks.server import Client as Visitor
from benchmarks.server import serving
from model.photo import decode
from model.sentences import REFUSALS, Refusal
from model.steps import step
from tests.pictures import saved, scene
from tests.worker import faulty
from worker import jobs
from worker.presence import Presence
from worker.store import Client

PIXELS = decode(saved(scene())).pixels.tobytes()


@pytest.fixture
def workers(line, tmp_path, eventually):
    presence = Presence(line.redis, line.store.settings)
    (keeper := Keeper(line, presence, line.store.settings)).start()
    with ExitStack() as stack:
        stack.callback(keeper.ended.set)

        def start(count, **variables):
            command = [sys.executable, "-m", "tests.worker.faulty"]
            variables |= {"ONCE": str(tmp_path / "once"), "SEESAY_THREADS": "1"}
            started = [stack.enter_context(running(command, **variables)) for _ in range(count)]
            eventually(lambda: sum("device" in each for each in presence.workers()) == count)
            return started

        yield start


def asked(store, fault=0):
    return store.add_question(store.add_photo(Client("me"), bytes([fault]) + PIXELS[1:]), "What is this?")


def events(store, question):
    return [event.name for event in store.events(question, "0")[0] if event.name != "place"]


def test_a_worker_takes_waiting_jobs_and_stops_when_asked(store, redis, workers, eventually):
    question = asked(store)
    (worker,) = workers(1)
    eventually(lambda: store.result(question).state == "done")
    assert redis.pubsub_channels() == []
    worker.terminate()
    assert worker.wait() == 0


def test_a_killed_workers_question_is_answered_once_by_another(store, workers, eventually):
    pair = workers(2)
    question = asked(store, faulty.DIE_ONCE)
    eventually(lambda: store.result(question).state == "done")
    assert events(store, question) == ["queued", "candidates", "done"]
    assert {worker.poll() for worker in pair} == {None, -signal.SIGKILL}


def test_a_frozen_worker_that_wakes_changes_nothing(store, workers, eventually, tmp_path):
    pair = workers(2, SEESAY_STUCK_SECONDS="300")
    question = asked(store, faulty.FREEZE_ONCE)
    first = eventually(lambda: (result := store.result(question)).state == "done" and result)
    (frozen,) = (worker for worker in pair if str(worker.pid) == (tmp_path / "once").read_text())
    frozen.terminate()
    os.kill(frozen.pid, signal.SIGCONT)
    assert frozen.wait() == 0
    assert (store.result(question), events(store, question)) == (first, ["queued", "candidates", "done"])


@pytest.mark.parametrize("fault", [faulty.CRASH, faulty.HANG], ids=["crashes", "hangs"])
def test_a_photo_that_breaks_workers_is_tried_twice(store, workers, eventually, fault):
    three = workers(3, SEESAY_STUCK_SECONDS="4")
    bad, good = asked(store, fault), asked(store)
    eventually(lambda: store.result(good).state == "done")
    assert eventually(lambda: store.result(bad).spoken) == REFUSALS["bad_photo"]
    assert [worker.poll() for worker in three].count(None) == 1
    assert store.describe(bad.photo)["state"] == "failed"
    with pytest.raises(Refusal, match="twice"):
        store.add_question(bad.photo, "And now?")


def test_lanes_answer_side_by_side_each_their_own_and_stop(eventually):
    things = ["Tomato Soup", "Green Tea", "Peanut Butter"]

    def ask(thing):
        with Visitor(server.url) as visitor:
            photo = visitor.upload(saved(photographed(label([thing]))))
            return [visitor.answer(photo, question)["spoken"] for question in ("What is this?", "Read this")]

    with serving(SEESAY_LANES="3") as server, ThreadPoolExecutor(3) as people:
        for thing, said in zip(things, people.map(ask, things), strict=True):
            assert all(thing.lower() in each.lower() for each in said)
        (worker,) = parts(server.process.pid, "study")
        with Redis.from_url(worker.environ()["REDIS_URL"]) as redis:
            assert redis.scard("rq:workers:study") == 3
        (own,) = parts(server.process.pid, "redis")
        own.kill()
        worker.terminate()
        eventually(lambda: not worker.is_running())


@pytest.mark.parametrize("crashed", [False, True])
def test_after_a_crash_lanes_take_its_photos_one_at_a_time(store, crashed):
    photos, together, met = [asked(store).photo for _ in range(2)], Barrier(2), []
    store.learn(photos[0], {"crashes:study": "1"} if crashed else {"state": "queued"})

    @jobs.on_photo
    def glance_at(photo):
        try:
            together.wait(0.5 if crashed else 60)
            met.append(True)
        except BrokenBarrierError:
            met.append(False)

    with ThreadPoolExecutor(2) as lanes:
        list(lanes.map(glance_at, photos))
    assert met == [not crashed] * 2


def test_a_busy_lane_does_not_hide_one_that_is_stuck(monkeypatch):
    now, limits = [0], []
    monkeypatch.setattr(jobs, "stuck_seconds", 15)
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: now[0]))
    timer = {"dump_traceback_later": lambda seconds, exit: limits.append(seconds)}
    monkeypatch.setattr(
        jobs, "faulthandler", SimpleNamespace(**timer, cancel_dump_traceback_later=limits.clear)
    )
    with jobs.timed(), ThreadPoolExecutor(1) as lane:
        now[0] = 10
        lane.submit(jobs.timed()(step)).result()
        assert limits == [15, 5, 5, 5]
        lane.submit(copy_context().run, step).result()  # As a reasoner that writes on a thread of its own.
        assert limits[-1] == 15
    assert limits == []
