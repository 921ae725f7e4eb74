"""The whole service, with its parts killed under it."""

import signal
from concurrent.futures import ThreadPoolExecutor

from benchmarks.parts import parts
from benchmarks.people import asking
from benchmarks.server import Client, serving
from model.sentences import REFUSALS
from tests.pictures import saved, scene

BALL = saved(scene())


def test_a_lone_workers_question_waits_for_its_replacement(server, client):
    question = client.ask(client.upload(BALL), "Describe this")
    events = client.events(question)
    heard = [next(event for event in events if event["event"] == "token")]
    parts(server.process.pid, "study")[0].kill()
    *tokens, final = heard + [event for event in events if event["event"] != "place"]
    assert (final["event"], final["data"]["source"]) == ("done", "study")
    assert "".join(token["data"]["text"] for token in tokens) == final["data"]["spoken"]


def test_redis_and_the_web_worker_restart_under_load(server, eventually):
    with asking(server.url, 2, 0.1) as record:
        for name in ("redis", "web", "glance"):
            before = record.outcomes["answered by the study"]
            eventually(lambda before=before: record.outcomes["answered by the study"] > before + 1)
            parts(server.process.pid, name)[0].kill()
        before = record.outcomes["answered by the study"]
        eventually(lambda: record.outcomes["answered by the study"] > before + 2)
    assert record.is_clean
    assert all("send it again" in outcome for outcome in record.outcomes if outcome.startswith("told"))


def test_a_shutdown_finishes_the_running_job_and_ends_the_waiting_one():
    with serving() as server, Client(server.url) as client, ThreadPoolExecutor() as pool:
        running = client.events(client.ask(client.upload(BALL), "Describe this"))
        next(event for event in running if event["event"] == "token")
        waiting = client.events(client.ask(client.upload(BALL), "What is this?"))
        next(waiting)
        server.process.send_signal(signal.SIGTERM)
        first, second = (events[-1]["data"] for events in pool.map(list, (running, waiting)))
        assert server.process.wait() == 0
    assert (first["state"], first["source"]) == ("done", "study")
    assert second["source"] in ("glance", "study") or second["spoken"] == REFUSALS["stopping"]
