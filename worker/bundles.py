"""Carries promotions from the web part's disk to workers on any machine. Redis holds only a copy,
which is put back whenever it is lost."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from model.manifest import Bundle
from model.problem import Problem
from model.retraining.live import ROLES, default_bundle, promoted, read_history
from model.settings import Settings

if TYPE_CHECKING:
    from model.glance import Glance

LIVE = "seesay:live"
"""A hash of when it `changed`, the `ids` by role, and each role's files as `role/name`."""


def publish(redis: Any, home: Path) -> None:
    """Unless what is there is as new, as another web host's may be."""
    changed = read_history(home).changed
    if not changed or float(redis.hget(LIVE, "changed") or 0) >= changed:
        return
    bundles = promoted(home)
    fields = {
        f"{role}/{name}": file for role, bundle in bundles.items() for name, file in bundle.files.items()
    }
    ids = json.dumps({role: bundle.id for role, bundle in bundles.items()})
    redis.pipeline().delete(LIVE).hset(LIVE, mapping=fields | {"changed": changed, "ids": ids}).execute()


class Follower:
    """Keeps a glance serving what is published."""

    def __init__(self, redis: Any, glance: "Glance", settings: Settings) -> None:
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
