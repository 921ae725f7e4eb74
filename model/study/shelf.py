"""The slow steps of a fit, kept on disk by what they were made from, so that a fit can go on after a stop."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from safetensors.torch import load, save
from torch import Tensor

FORMAT = 2
"""Raise this when a step's code changes, so that its old results are not reused."""


class Shelf:
    def __init__(self, home: Path, reasoner_digest: str) -> None:
        self.folder = home / "features" / f"study-{reasoner_digest[:12]}-v{FORMAT}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str, make: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
        path = self.folder / f"{key}.safetensors"
        if not path.exists():
            draft = path.with_suffix(".part")
            draft.write_bytes(save(make()))
            draft.replace(path)
        return load(path.read_bytes())


def key_of(*sources: object) -> str:
    return hashlib.sha256(repr(sources).encode()).hexdigest()[:32]
