"""VGG features of data set photos, extracted once and kept on disk."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from model import hub
from model.datasets import read_photo
from model.photo import Pixels
from model.problem import Problem
from model.regions import REGION, REGIONS
from model.vgg import FEATURES, Features, Look, Vgg

FORMAT = 2
"""Raise this when decoding, faults or VGG's input change, so that old features are not reused."""
CPU_BATCH = 4
"""A few photos at a time are fastest, as their activations stay in the cache."""


class View(NamedTuple):
    """A photo as it is, or in a mirror, which gives training a second photo for nothing."""

    photo: str
    mirrored: bool = False

    @property
    def key(self) -> bytes:
        return os.fsencode(self.photo) + b"\0" * self.mirrored

    def stamp(self) -> str:
        status = os.stat(self.photo)
        return f"{status.st_size} {status.st_mtime_ns}"

    def pixels(self) -> Pixels:
        pixels = read_photo(self.photo).pixels
        return pixels[:, ::-1] if self.mirrored else pixels


class FeatureCache:
    """One SQLite file per set of VGG weights. Batches are read as needed, so memory stays flat."""

    def __init__(self, home: Path, device: torch.device) -> None:
        self.device = device
        self.weights = hub.fetch(hub.VGG)
        self.digest = hub.digest(self.weights)
        self.path = path = home / "features" / f"vgg16-{self.digest[:12]}-v{FORMAT}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.database = sqlite3.connect(path, timeout=60)
        self.database.execute(
            "CREATE TABLE IF NOT EXISTS photos"
            " (path BLOB PRIMARY KEY, stamp TEXT, fault TEXT, features BLOB, regions BLOB)"
        )

    def extract(
        self,
        photos: Iterable[str],
        mirrors: bool = False,
        regions: bool = False,
        skip: Callable[[str, Problem], None] | None = None,
    ) -> int:
        """Runs VGG on the photos that are new or changed, and returns how many those were. Regions
        take six times the room, so they are kept only when asked for. `skip` is told of each photo
        that does not open, which would otherwise stop the work."""
        wanted = [View(photo, mirrored) for photo in dict.fromkeys(photos) for mirrored in {False, mirrors}]
        stamp = "CASE WHEN length(regions) THEN stamp END" if regions else "stamp"
        missing = [view for view in wanted if self._lookup(stamp, view) != view.stamp()]
        if not missing:
            return 0

        def read(view: View) -> Pixels | None:
            try:
                return view.pixels()
            except Problem as problem:
                if not skip:
                    raise
                skip(view.photo, problem)
                return None

        vgg = Vgg(self.weights, self.digest, self.device)
        chunk, batch = (256, 128) if self.device.type == "cuda" else (64, CPU_BATCH)
        done = len(wanted) - len(missing)
        with (
            ThreadPoolExecutor(os.cpu_count()) as decoders,
            tqdm(desc="Features", total=len(wanted), initial=done, unit=" photos") as progress,
        ):
            for start in range(0, len(missing), chunk):
                views = missing[start : start + chunk]
                seen = {
                    view: pixels
                    for view, pixels in zip(views, decoders.map(read, views), strict=True)
                    if pixels is not None
                }
                decoded = list(seen.values())
                looks = (
                    look
                    for at in range(0, len(seen), batch)
                    for look in vgg(decoded[at : at + batch], regions)
                )
                self.keep(list(zip(seen, looks, strict=True)))
                progress.update(len(views))
        return len({view.photo for view in missing})

    def keep(self, looks: Iterable[tuple[View, Look]]) -> None:
        rows = ((view.key, view.stamp(), look.fault, look.features, look.regions) for view, look in looks)
        with self.database:
            self.database.executemany("REPLACE INTO photos VALUES (?, ?, ?, ?, ?)", rows)

    def forget(self, photos: Iterable[str]) -> None:
        keys = ((View(photo, mirrored).key,) for photo in photos for mirrored in (False, True))
        with self.database:
            self.database.execute("PRAGMA secure_delete = ON")
            self.database.executemany("DELETE FROM photos WHERE path = ?", keys)

    def features(self, views: Iterable[View]) -> Features:
        """[view, FEATURES]"""
        return self._numbers("features", views).reshape(-1, FEATURES)

    def regions(self, views: Iterable[View]) -> Features:
        """[view, REGIONS, REGION]"""
        return self._numbers("regions", views).reshape(-1, REGIONS, REGION)

    def looks(self, photos: Sequence[str], regions: bool = False) -> list[Look]:
        views = list(map(View, photos))
        faults = [self._lookup("fault", view) for view in views]
        return list(map(Look, self.features(views), faults, self.regions(views) if regions else repeat(None)))

    def _numbers(self, column: str, views: Iterable[View]) -> Features:
        return np.frombuffer(bytearray().join(self._lookup(column, view) for view in views), np.float16)

    def _lookup(self, column: str, view: View) -> Any:
        row = self.database.execute(f"SELECT {column} FROM photos WHERE path = ?", (view.key,)).fetchone()
        return row and row[0]
