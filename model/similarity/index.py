"""A folder of photos, ready to be searched by a question and its answer."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from model.datasets import files_under
from model.features import FeatureCache, View
from model.files import write_whole
from model.networks.dmsm import WIDTH
from model.problem import Problem
from model.result import Json
from model.similarity.matcher import BATCH, Matcher, Vectors, best_first
from model.terminal import inert

PHOTOS = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".mpo",
    ".heic",
    ".heif",
    ".avif",
    ".png",
    ".webp",
    ".gif",
    ".tif",
    ".tiff",
    ".bmp",
)


@dataclass(frozen=True)
class Index:
    matcher: Matcher
    photos: list[str]
    vectors: Vectors

    def search(self, question: str, answer: str, top: int) -> list[Json]:
        relevance = self.vectors @ self.matcher.embed(question=[question], answer=[answer])[0]
        return [
            {"photo": self.photos[row], "relevance": float(relevance[row])}
            for row in best_first(relevance, top)
        ]


def indexed(folder: Path, matcher: Matcher, cache: FeatureCache) -> Index:
    """Kept beside the features, and brought up to date with the folder."""
    name = hashlib.sha256(os.fsencode(f"{folder.resolve()} {matcher.id}")).hexdigest()[:16]
    path = cache.path.with_name(f"index-{name}.safetensors")
    stamps = {photo: View(photo).stamp() for photo in sorted(_photos(folder))}
    known = _read(path)
    vectors = {photo: known[photo, stamp] for photo, stamp in stamps.items() if (photo, stamp) in known}

    def skip(photo: str, problem: Problem) -> None:
        print(f"Left out {inert(problem.message)}", file=sys.stderr)
        del stamps[photo]

    cache.extract([photo for photo in stamps if photo not in vectors], skip=skip)
    new = [photo for photo in stamps if photo not in vectors]
    for batch in (new[start : start + BATCH] for start in range(0, len(new), BATCH)):
        vectors |= zip(batch, matcher.embed(photo=cache.features(map(View, batch))), strict=True)
    if not stamps:
        raise Problem(f"There are no photos in {folder}.")
    index = Index(matcher, list(stamps), np.stack([vectors[photo] for photo in stamps]))
    if new or len(known) != len(stamps):
        listing = np.frombuffer(json.dumps(stamps).encode(), np.uint8)
        write_whole(path, save({"photos": listing, "vectors": index.vectors}))
    return index


def _photos(folder: Path) -> Iterator[str]:
    for name, paths in files_under(folder).items():
        if name.lower().endswith(PHOTOS) and not name.startswith("."):
            yield from filter(os.path.isfile, paths)


def _read(path: Path) -> dict[tuple[str, str], Vectors]:
    """Nothing, if it is missing or damaged, as it can be made again."""
    try:
        stored = load_file(path)
        stamps = json.loads(stored["photos"].tobytes())
        return dict(zip(stamps.items(), stored["vectors"].reshape(-1, WIDTH), strict=True))
    except (OSError, ValueError, KeyError, SafetensorError):
        return {}
