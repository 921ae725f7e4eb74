"""VGG features of data set photos, extracted once and kept on disk."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from model import hub
from model.faults import find_fault
from model.photo import Pixels, decode
from model.problem import Problem
from model.sentences import Refusal
from model.vgg import FEATURES, Features, Look, Vgg

FORMAT = 1
"""Raise this when decoding or VGG's input changes, so that old features are not reused."""


class FeatureCache:
    """One SQLite file per set of VGG weights. Batches are read as needed, so memory stays flat."""

    def __init__(self, home: Path, device: torch.device) -> None:
        self.device = device
        self.weights = hub.fetch(hub.VGG)
        self.digest = hub.digest(self.weights)
        path = home / "features" / f"vgg16-{self.digest[:12]}-v{FORMAT}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.database = sqlite3.connect(path, timeout=60)
        self.database.execute(
            "CREATE TABLE IF NOT EXISTS photos (path BLOB PRIMARY KEY, stamp TEXT, fault TEXT, features BLOB)"
        )

    def extract(self, photos: Iterable[str]) -> int:
        """Runs VGG on the photos that are new or changed, and returns how many those were."""
        wanted = list(dict.fromkeys(photos))
        missing = [photo for photo in wanted if self._lookup("stamp", photo) != _stamp(photo)]
        if not missing:
            return 0
        vgg = Vgg(self.weights, self.digest, self.device)
        # On a CPU one photo at a time is fastest, as its activations stay in the cache.
        chunk, batch = (256, 128) if self.device.type == "cuda" else (64, 1)
        done = len(wanted) - len(missing)
        with (
            ThreadPoolExecutor(os.cpu_count()) as decoders,
            tqdm(desc="Features", total=len(wanted), initial=done, unit=" photos") as progress,
        ):
            for start in range(0, len(missing), chunk):
                paths = missing[start : start + chunk]
                pixels = list(decoders.map(read_pixels, paths))
                features = np.concatenate(
                    [vgg(pixels[at : at + batch]) for at in range(0, len(paths), batch)]
                )
                rows = [
                    (os.fsencode(path), _stamp(path), find_fault(seen), row.tobytes())
                    for path, seen, row in zip(paths, pixels, features, strict=True)
                ]
                with self.database:
                    self.database.executemany("REPLACE INTO photos VALUES (?, ?, ?, ?)", rows)
                progress.update(len(paths))
        return len(missing)

    def __getitem__(self, photos: Sequence[str]) -> Features:
        """[photo, FEATURES]"""
        rows = bytearray().join(self._lookup("features", photo) for photo in photos)
        return np.frombuffer(rows, np.float16).reshape(-1, FEATURES)

    def looks(self, photos: Sequence[str]) -> list[Look]:
        return [
            Look(row, self._lookup("fault", photo)) for photo, row in zip(photos, self[photos], strict=True)
        ]

    def _lookup(self, column: str, photo: str) -> Any:
        query = f"SELECT {column} FROM photos WHERE path = ?"
        row = self.database.execute(query, (os.fsencode(photo),)).fetchone()
        return row and row[0]


def read_pixels(photo: str) -> Pixels:
    try:
        return decode(Path(photo).read_bytes()).pixels
    except Refusal as refusal:
        raise Problem(f"{photo}: {refusal}") from refusal


def _stamp(photo: str) -> str:
    status = os.stat(photo)
    return f"{status.st_size} {status.st_mtime_ns}"
