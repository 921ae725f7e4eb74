"""Keeps a worker's glance serving the bundles that are published."""

import json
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
        self.changed = self.next_try = 0.0

    def catch_up(self) -> None:
        if float(self.redis.hget(LIVE, "changed") or 0) <= self.changed or time.monotonic() < self.next_try:
            return
        if not (fields := self.redis.hgetall(LIVE)):
            return
        changed, ids = float(fields[b"changed"]), json.loads(fields[b"ids"])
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
                print(f"{error} The {role} stays as it was.", file=sys.stderr, flush=True)
                if not isinstance(error, Problem) or advice_for(error.__cause__ or error):
                    changed, self.next_try = self.changed, time.monotonic() + RETRY_SECONDS
        self.changed = changed
