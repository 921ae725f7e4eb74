"""Keeps a worker's glance serving the bundles that are published."""

import json
import math
import sys
import time
from typing import Any

from model.glance import Glance
from model.manifest import Bundle
from model.problem import Problem, advice_for
from model.retraining.live import ROLES, default_bundle
from model.settings import Settings
from worker.bundles import LIVE

RETRY_SECONDS = 10
"""After a want of memory, which may pass. A damaged bundle is not tried again."""


class Follower:
    def __init__(self, redis: Any, glance: Glance, settings: Settings) -> None:
        self.redis, self.glance, self.settings = redis, glance, settings
        self.changed, self.again = 0.0, math.inf

    def catch_up(self) -> None:
        if float(self.redis.hget(LIVE, "changed") or 0) <= self.changed and time.monotonic() < self.again:
            return
        if not (fields := self.redis.hgetall(LIVE)):
            return
        self.changed, self.again, ids = float(fields[b"changed"]), math.inf, json.loads(fields[b"ids"])
        for role in ROLES:
            files = {name.decode().removeprefix(f"{role}/"): file for name, file in fields.items()}
            try:
                bundle = (
                    Bundle.of(f"Redis, {ids[role]}", files)
                    if role in ids
                    else default_bundle(self.settings, role)
                )
                if bundle.id != self.glance.serving[role]:
                    self.glance.serve(bundle.serving(role))
                    print(f"The {role} is now {bundle.id}.", file=sys.stderr, flush=True)
            except (Problem, RuntimeError, MemoryError) as error:
                if advice := advice_for(error.__cause__ or error):
                    self.again = time.monotonic() + RETRY_SECONDS
                print(f"{advice or error} The {role} stays as it was.", file=sys.stderr, flush=True)
