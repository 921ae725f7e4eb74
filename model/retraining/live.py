"""Which bundles are in service. Each promotion is kept under SEESAY_HOME with a copy of its bundle."""

import fcntl
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from model.files import write_whole
from model.manifest import GLANCE, Bundle, read_bundle
from model.problem import Problem
from model.recipe import MATCHERS
from model.settings import Settings

ROLES = (GLANCE, *MATCHERS)


class Promotion(BaseModel):
    role: str
    id: str
    name: str
    when: datetime


class History(BaseModel):
    format: Literal[1] = 1
    changed: float = 0
    promotions: list[Promotion] = []
    """Oldest first."""


def read_history(home: Path) -> History:
    path = home / "live.json"
    try:
        return History.model_validate_json(path.read_bytes()) if path.exists() else History()
    except ValidationError:
        raise Problem(
            f"{path} is damaged, or from a newer Seesay. Move it away, and promote again."
        ) from None


def promoted(home: Path) -> dict[str, Bundle]:
    """Each role's latest. One that has been damaged since gives way to the one before."""
    bundles = {}
    for promotion in reversed(read_history(home).promotions):
        if promotion.role not in bundles:
            try:
                bundles[promotion.role] = read_bundle(copy_of(home, promotion.id))
            except Problem as problem:
                print(f"{problem.message} The one before it is used.", file=sys.stderr)
    return bundles


def default_bundle(settings: Settings, role: str) -> Bundle:
    return read_bundle(settings.model if role == GLANCE else role).serving(role)


def live_bundle(settings: Settings, role: str) -> Bundle:
    return promoted(settings.home).get(role) or default_bundle(settings, role)


def find_bundle(settings: Settings, name: str) -> Bundle:
    """By its folder, its shipped name, or the id of a promoted copy."""
    copy = copy_of(settings.home, name)
    return read_bundle(copy if name.isalnum() and copy.is_dir() else name)


def copy_of(home: Path, bundle_id: str) -> Path:
    return home / "bundles" / bundle_id


def put_live(home: Path, bundle: Bundle, changed: float | None = None) -> None:
    """`changed` is the history's when the bundle was compared with the live one."""
    with _changing(home) as history:
        if changed not in (None, history.changed):
            raise Problem("The live bundles changed while this one was being scored. Promote it again.")
        bundle.write(copy_of(home, bundle.id))
        when = datetime.now(UTC).replace(microsecond=0)
        history.promotions.append(Promotion(role=bundle.role, id=bundle.id, name=bundle.name, when=when))


def roll_back(home: Path) -> Promotion:
    """Undoes the latest promotion, and returns it."""
    with _changing(home) as history:
        if not history.promotions:
            raise Problem("Nothing has been promoted, so there is nothing to roll back.")
        return history.promotions.pop()


@contextmanager
def _changing(home: Path) -> Iterator[History]:
    home.mkdir(parents=True, exist_ok=True)
    with (home / "live.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        history = read_history(home)
        yield history
        history.changed = max(time.time(), history.changed + 0.001)  # Even if the clock has gone back.
        write_whole(home / "live.json", history.model_dump_json(indent=1).encode())
