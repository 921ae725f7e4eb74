"""What every job does around its own work."""

import faulthandler
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from threading import Lock

from redis import RedisError

from model.problem import FULL_GPU, FULL_MEMORY, advice_for
from model.result import Json
from model.secrecy import for_the_log
from model.sentences import REFUSALS, Refusal
from model.settings import read_settings
from model.steps import watching
from model.text import forget_texts
from worker import errands
from worker.connection import connect
from worker.line import Hold, Line

Job = Callable[[str], None]

holds: set[Hold] = set()
"""This worker's, for its pulse to renew."""
door = Lock()
"""Lanes pass through it to take a hold."""
stuck_seconds = 0
"""In a worker's own process, how long work may go without a step."""
last_steps: dict[object, float] = {}
"""When each running job last took one."""
steps_lock = Lock()


class Unwanted(Exception):
    """The photo was deleted, or the question has had its final result."""


@cache
def line() -> Line:
    settings = read_settings()
    return Line(connect(settings), settings)


def on_photo(work: Job) -> Job:
    """The job runs only if the photo needs it and no other worker is at it, and then passes the photo on."""

    @wraps(work)
    def job(photo: str) -> None:
        with contained(work.__name__):
            with _holding(work.__name__, photo) as hold:
                if hold:
                    with contained(work.__name__), timed(), suppress(Unwanted, Refusal):
                        work(photo)
                    line().release(hold)
            line().advance(photo)

    return job


@contextmanager
def _holding(job: str, photo: str) -> Iterator[Hold | None]:
    """A crash counts against every photo that the worker holds, so after one a photo is held alone."""
    with ExitStack() as shut:
        shut.enter_context(door)
        suspect = line().has_crashed(photo)
        while suspect and holds:
            time.sleep(0.01)
        if hold := line().hold(job, photo):
            holds.add(hold)
        if not suspect:
            shut.close()
        try:
            yield hold
        finally:
            holds.discard(hold)


def as_errand(work: Callable[[bytes], Json]) -> Job:
    @wraps(work)
    def job(name: str) -> None:
        with contained(work.__name__):
            errands.run(line().redis, name, timed()(work))

    return job


@contextmanager
def timed() -> Iterator[None]:
    """No Python can interrupt native code, but this timer needs none. It prints where, and exits."""
    job = object()

    def wind(running: bool = True) -> None:
        with steps_lock:
            last_steps[job] = time.monotonic()
            if not running:
                del last_steps[job]
            if stuck_seconds and last_steps:  # A process has one timer, so it is set for the slowest lane.
                left = stuck_seconds - (time.monotonic() - min(last_steps.values()))
                faulthandler.dump_traceback_later(max(left, 0.001), exit=True)
            else:
                faulthandler.cancel_dump_traceback_later()

    wind()
    try:
        with watching(wind):
            yield
    finally:
        wind(running=False)


@contextmanager
def contained(job: str) -> Iterator[None]:
    """RQ would log a failure's message and keep it in Redis, and the message can quote what was sent."""
    try:
        yield
    except Exception as error:
        cause = "Redis was lost." if isinstance(error, RedisError) else for_the_log(error)
        print(f"The job {job} failed. {cause}", file=sys.stderr, flush=True)
    finally:
        forget_texts()


@contextmanager
def on_failure(give_up: Callable[[str], object]) -> Iterator[None]:
    """`give_up` gets any reason for the person. Work that has only lost Redis is left for another try."""
    try:
        yield
    except (RedisError, Unwanted):
        raise
    except Exception as error:
        give_up(REFUSALS["short_of_memory"] if advice_for(error) in (FULL_GPU, FULL_MEMORY) else "")
        raise
