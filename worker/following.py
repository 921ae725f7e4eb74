"""Keeps a worker's glance serving the bundles that are published."""

import json
import sys
from typing import Any

from model.glance import Glance
from model.manifest import Bundle
from model.problem import Problem
from model.retraining.live import ROLES, default_bundle
from model.settings import Settings
from worker.bundles import LIVE


class Follower:
    def __init__(self, redis: Any, glance: Glance, settings: Settings) -> None:
        self.redis, self.glance, self.settings = redis, glance, settings
        self.changed = 0.0

    def catch_up(self) -> None:
        if float(self.redis.hget(LIVE, "changed") or 0) <= self.changed or not (
            fields := self.redis.hgetall(LIVE)
        ):
            return
        self.changed, ids = float(fields[b"changed"]), json.loads(fields[b"ids"])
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
