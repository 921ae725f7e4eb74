"""A long-lived worker: loads and warms its models once, then takes jobs until told to stop."""

import os
import secrets
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty
from rq.utils import now
from rq.worker import WorkerStatus

from model import hub
from model.importing import loading_for_good
from model.result import Json
from model.secrecy import forbid_core_dumps
from model.settings import Settings
from worker import jobs, metrics
from worker.connection import checked, connect
from worker.presence import Presence
from worker.queues import JOBS, TAKES, Name

GPU_LANES = 8


class Worker(SimpleWorker):
    """Runs jobs in its own process, which keeps the models loaded."""

    max_connection_wait_time = 2
    dequeue_timeout = 3  # So that a connection which has died in silence is noticed.
    is_stopping = False

    def subscribe(self) -> None:
        """We send workers no commands, and RQ's listener for them can hold up a stop for a minute."""

    def execute_job(self, job: Job, queue: Queue) -> None:
        start, waited = time.perf_counter(), (now() - (job.enqueued_at or now())).total_seconds()
        super().execute_job(job, queue)
        name = job.id.partition("-")[0]
        metrics.observe(self.connection, {name: time.perf_counter() - start, f"{JOBS[name]}_queue": waited})

    def _shutdown(self) -> None:
        """As RQ's, but it needs no Redis, and holds for the next worker in this process too."""
        Worker.is_stopping = self._stop_requested = True
        if self.get_state() != WorkerStatus.BUSY:
            raise StopRequested


class Lane(Worker):
    """A further worker on a thread of the same process, so that questions share the models' batches.
    Signals reach only the main thread."""

    death_penalty_class = TimerDeathPenalty

    def _install_signal_handlers(self) -> None:
        pass

    def heartbeat(self, *arguments: Any, **named: Any) -> None:
        """RQ calls this before each wait for a job, even while Redis is away."""
        if Worker.is_stopping and self.get_state() != WorkerStatus.BUSY:
            raise StopRequested
        super().heartbeat(*arguments, **named)


class Pulse(threading.Thread):
    """Each second, says that the worker and its job are alive."""

    def __init__(self, name: Name, settings: Settings) -> None:
        super().__init__(daemon=True)
        self.queue, self.presence = name, Presence(connect(settings), settings)
        self.about: Json = {"host": socket.gethostname(), "pid": os.getpid()}
        self.tidy: Callable[[], None] = lambda: None
        self.ended, self.id = threading.Event(), secrets.token_hex(8)

    def run(self) -> None:
        while not self.ended.is_set():
            with suppress(RedisError):
                self.beat()
            self.tidy()
            self.ended.wait(1)

    def beat(self) -> None:
        for hold in list(jobs.holds):
            jobs.line().renew(hold)
        self.presence.beat(self.queue, self.id, self.about)


def run_worker(name: Name, settings: Settings) -> None:
    forbid_core_dumps()
    redis = checked(settings)
    # Before the models load, so that questions wait for a worker that is on its way.
    (pulse := Pulse(name, settings)).start()
    helpers: list[threading.Thread] = []
    try:
        with loading_for_good():
            lanes = _load(name, settings, pulse, helpers)
        print(f"The {name} is ready, on {pulse.about['device']}.", file=sys.stderr, flush=True)
        # A remote model is silent while it thinks, and has a time limit of its own.
        jobs.stuck_seconds = settings.stuck_seconds + settings.answer_seconds * bool(settings.reasoner_url)
        helpers += (threading.Thread(target=_work, args=(name, redis, Lane)) for _ in range(lanes - 1))
        for helper in helpers:
            helper.start()
        _work(name, redis, Worker)
    finally:
        Worker.is_stopping = True
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
        pulse.ended.set()
        pulse.join()


def _work(name: Name, redis: Redis, kind: type[Worker]) -> None:
    """RQ's loop ends when it loses Redis in the middle of a job. The models stay loaded for the next."""
    with suppress(StopRequested):
        while True:
            try:
                worker = kind(TAKES[name], connection=redis, serializer=JSONSerializer, worker_ttl=60)
                worker.work(logging_level="WARNING")
            except RedisError as error:
                cause = type(error).__name__
                print(f"The {name} has lost Redis ({cause}), and keeps trying.", file=sys.stderr)
            if Worker.is_stopping:
                return
            time.sleep(1)


def _load(name: Name, settings: Settings, pulse: Pulse, helpers: list[threading.Thread]) -> int:
    """Each imports only its own models. Returns how many jobs it can run at once."""
    lanes = 1
    if name == "glance":
        from worker import glance

        glance.loaded().warm()
        pulse.about |= {"device": str(glance.loaded().device)}
    else:
        from worker import study

        os.nice(5)  # On shared cores, the glance and the page come first. Threads made from now on follow.
        hub.check_whole(hub.fetch_model(settings.listener))
        study.loaded().warm()
        # Whisper takes as long to import as all the rest takes to load, and no photo needs it.
        helpers.append(threading.Thread(target=study.load_hearing))
        batches = study.loaded().proposer and study.loaded().device.type == "cuda"
        lanes = settings.lanes or (GPU_LANES if batches else 1)
        pulse.tidy = study.forget_gone
        pulse.about |= {"device": str(study.loaded().device)}
    with suppress(RedisError):
        pulse.beat()
    return lanes
