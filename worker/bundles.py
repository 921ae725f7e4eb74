"""Carries promotions from the web part's disk to workers on any machine. Redis holds only a copy,
which is put back whenever it is lost."""

import json
from pathlib import Path
from typing import Any

from model.retraining.live import promoted, read_history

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
