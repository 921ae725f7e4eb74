"""A long-lived worker: loads and warms its models once, then takes jobs until told to stop."""

import gc
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from redis import RedisError
from rq import SimpleWorker
from rq.serializers import JSONSerializer

from model.problem import Problem
from model.settings import Settings
from worker.connection import connect
from worker.queues import Name, Queues


class Worker(SimpleWorker):
    """Runs jobs in its own process, which keeps the models loaded."""

    max_connection_wait_time = 2

    def subscribe(self) -> None:
        """We send workers no commands, and RQ's listener for them can hold up a stop for a minute."""


def run_worker(name: Name, settings: Settings) -> None:
    # Each imports only its own models.
    if name == "glance":
        from worker import glance

        networks, tidy = glance.loaded()[0], lambda: None
    else:
        from worker import study

        networks, tidy = study.loaded()[0], study.forget_gone  # type: ignore[assignment]
        study.hearing()
    networks.warm()
    gc.freeze()  # Or each full collection walks all of torch, in the middle of someone's question.
    redis = connect(settings)
    try:
        worker = Worker([name], connection=redis, serializer=JSONSerializer, worker_ttl=60)
        queues = Queues(connect(settings), settings)
        threading.Thread(target=_every_second, args=(queues, name, tidy), daemon=True).start()
        print(f"The {name} is ready, on {networks.device}.", file=sys.stderr, flush=True)
        worker.work(logging_level="WARNING")
    except RedisError as error:
        raise Problem(f"Cannot reach the Redis in REDIS_URL: {error}") from error
    finally:
        gc.unfreeze()  # Or zxing-cpp's bindings report a page of leaks as the worker ends.


def _every_second(queues: Queues, name: Name, tidy: Callable[[], None]) -> None:
    while True:
        with suppress(RedisError):
            queues.say_ready(name, seconds=3)
            tidy()
        time.sleep(1)
