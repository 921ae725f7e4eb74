"""What is made from a model once, and kept beside the hub's cache."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path

from model.settings import read_settings

UNUSED_SECONDS = 30 * 24 * 3600


def derived(kind: str, source: object, write: Callable[[Path], None]) -> Path:
    """The folder that `write` fills, once for each `source`."""
    folder = shelf() / f"{kind}-{hashlib.sha256(repr(source).encode()).hexdigest()[:16]}"
    if not folder.exists():
        with FileLock(folder.with_suffix(".lock")):  # Workers start together.
            if not folder.exists():
                _drop_unused(kind)
                _make(folder, write)
    with suppress(OSError):  # It may be another user's.
        os.utime(folder)
    return folder


def shelf() -> Path:
    """The data folder stands in for a cache that is mounted read-only."""
    with suppress(OSError, ValueError):
        if os.access(folder := cached_assets_path("seesay"), os.W_OK):
            return folder
    (folder := read_settings().home / "derived").mkdir(parents=True, exist_ok=True)
    return folder


def _make(folder: Path, write: Callable[[Path], None]) -> None:
    shutil.rmtree(draft := folder.with_suffix(".part"), ignore_errors=True)
    draft.mkdir()
    try:
        write(draft)
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _drop_unused(kind: str) -> None:
    """Each new adapter or OpenVINO leaves hundreds of megabytes behind."""
    for folder in shelf().glob(f"{kind}-*/"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(folder)
