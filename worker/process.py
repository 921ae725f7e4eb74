"""A long-lived worker: loads and warms its models once, then takes jobs until told to stop."""

import gc
import sys
import threading
import time
from contextlib import suppress

from redis import Redis, RedisError
from rq import SimpleWorker
from rq.serializers import JSONSerializer

from model.problem import Problem
from model.settings import Settings
from worker.connection import connect
from worker.glance import loaded
from worker.queues import GLANCE, glance_queue, say_ready


class Worker(SimpleWorker):
    """Runs jobs in its own process, which keeps the models loaded."""

    max_connection_wait_time = 2

    def subscribe(self) -> None:
        """We send workers no commands, and RQ's listener for them can hold up a stop for a minute."""


def run_glance_worker(settings: Settings) -> None:
    glance, _ = loaded()
    glance.warm()
    gc.freeze()  # Or each full collection walks all of torch, in the middle of someone's question.
    redis = connect(settings)
    try:
        worker = Worker([glance_queue(redis)], connection=redis, serializer=JSONSerializer, worker_ttl=60)
        threading.Thread(target=_keep_saying_ready, args=(connect(settings),), daemon=True).start()
        print(f"The glance is ready, on {glance.vgg.device}.", file=sys.stderr, flush=True)
        worker.work(logging_level="WARNING")
    except RedisError as error:
        raise Problem(f"Cannot reach the Redis in REDIS_URL: {error}") from error


def _keep_saying_ready(redis: Redis) -> None:
    while True:
        with suppress(RedisError):
            say_ready(redis, GLANCE, seconds=3)
        time.sleep(1)
