"""A long-lived worker: loads and warms its models once, then takes jobs until told to stop."""

import gc
import os
import sys
import threading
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
        glance.follower()
    else:
        os.nice(5)  # On shared cores, the glance and the page come first.
        from worker import study

        networks, tidy = study.loaded()[0], study.forget_gone  # type: ignore[assignment]
        study.hearing()
    networks.warm()
    gc.freeze()  # Or each full collection walks all of torch, in the middle of someone's question.
    redis, ended = connect(settings), threading.Event()
    pulse = threading.Thread(
        target=_every_second, args=(Queues(connect(settings), settings), name, tidy, ended)
    )
    try:
        pulse.start()
        worker = Worker([name], connection=redis, serializer=JSONSerializer, worker_ttl=60)
        print(f"The {name} is ready, on {networks.device}.", file=sys.stderr, flush=True)
        worker.work(logging_level="WARNING")
    except RedisError as error:
        raise Problem(f"Cannot reach the Redis in REDIS_URL: {error}") from error
    finally:
        # Whatever is still held at exit, zxing-cpp's bindings report as a page of leaks.
        ended.set()
        gc.unfreeze()


def _every_second(queues: Queues, name: Name, tidy: Callable[[], None], ended: threading.Event) -> None:
    while not ended.is_set():
        with suppress(RedisError):
            queues.say_ready(name, seconds=3)
            tidy()
        ended.wait(1)
