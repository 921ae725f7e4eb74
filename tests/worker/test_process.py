import os
import subprocess

from benchmarks.server import SEESAY
from model.photo import decode
from model.settings import Settings
from tests.pictures import saved, scene
from worker.queues import Queues
from worker.store import Store


def test_a_worker_on_its_own_takes_waiting_jobs_and_stops_when_asked(redis_url, redis, eventually):
    store = Store(redis, Settings())
    photo = store.add_photo("me", decode(saved(scene())).pixels.tobytes())
    queues = Queues(redis, Settings())
    queues.glance_at(photo)
    with subprocess.Popen([SEESAY, "worker", "glance"], env=os.environ | {"REDIS_URL": redis_url}) as worker:
        try:
            eventually(lambda: store.describe(photo)["state"] == "done" and queues.are_ready())
            assert redis.pubsub_channels() == []
        finally:
            worker.terminate()
    assert worker.returncode == 0
