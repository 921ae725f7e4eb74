"""Which workers are there. RQ's register loses them when Redis restarts, and lists the dead for minutes."""

import json
import math
import time
from typing import Any

from model.result import Json
from model.settings import Settings
from worker.queues import Name

ALIVE_SECONDS = 5
READY_SECONDS = 3
EXPECTED_SECONDS = 120
"""How long a study worker that has gone quiet is still counted on, which is time for a restart."""


def alive_key(name: Name) -> str:
    """There while any such worker runs, even one that is still loading."""
    return f"seesay:alive:{name}"


class Presence:
    def __init__(self, redis: Any, settings: Settings) -> None:
        self.redis, self.settings = redis, settings
        self.study_heard = -math.inf

    def beat(self, name: Name, worker: str, about: Json) -> None:
        """`about` has the `device` once the worker is ready."""
        with self.redis.pipeline() as together:
            together.set(f"seesay:worker:{worker}", json.dumps(about | {"queue": name}), ex=ALIVE_SECONDS)
            together.set(alive_key(name), 1, ex=ALIVE_SECONDS)
            if "device" in about:
                together.set(f"seesay:ready:{name}", 1, ex=READY_SECONDS)
                together.set(f"seesay:expected:{name}", 1, ex=EXPECTED_SECONDS)
            together.execute()

    def workers(self) -> list[Json]:
        found = map(self.redis.get, set(self.redis.scan_iter("seesay:worker:*", 1000)))
        return [json.loads(about) for about in found if about]

    def has_study(self) -> bool:
        if self.settings.study is not None:
            return self.settings.study
        if self.redis.exists("seesay:expected:study"):
            self.study_heard = time.monotonic()
        # A Redis that has just restarted has not heard from anyone yet.
        return time.monotonic() - self.study_heard < 2 * ALIVE_SECONDS

    def are_ready(self) -> bool:
        names = ["glance", "study"] if self.has_study() else ["glance"]
        return bool(self.redis.exists(*(f"seesay:ready:{name}" for name in names)) == len(names))
