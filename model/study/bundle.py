"""The study's bundle: the adapter, and all that was fitted around it. docs/training.md describes it."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import to_json
from safetensors.torch import load, save
from torch import Tensor

from model.bundle import WEIGHTS, from_bytes, to_bytes
from model.manifest import SCORES, Bundle, Manifest, read_bundle, undamaged
from model.result import Json
from model.study.habits import Habits
from model.study.retake import Blur
from model.study.selector import Selector
from model.study.smol.phrases import Phrases

NETWORK = "study"
SELECTOR, HABITS, BLUR = "selector.json", "habits.json", "blur.json"
PHRASES = "phrases.json"
"""A bundle without it only describes more slowly."""


@dataclass(frozen=True)
class Fitted:
    adapter: dict[str, Tensor]
    selector: Selector
    habits: Habits
    blur: Blur
    hub: dict[str, str]
    phrases: Phrases


def save_fitted(folder: Path, fitted: Fitted, training: Json, scores: Json) -> None:
    files = {
        WEIGHTS: save(to_bytes(fitted.adapter)),
        SELECTOR: TypeAdapter(Selector).dump_json(fitted.selector),
        HABITS: TypeAdapter(Habits).dump_json(fitted.habits),
        BLUR: TypeAdapter(Blur).dump_json(fitted.blur),
        PHRASES: to_json([(*before, token) for before, token in fitted.phrases.items()]),
        SCORES: json.dumps(scores, indent=1).encode(),
    }
    Bundle.made(NETWORK, Manifest(network=NETWORK, hub=fitted.hub, training=training), files).write(folder)


def load_fitted(name: str) -> Fitted:
    bundle = read_bundle(name).serving(NETWORK)
    with undamaged(name):
        phrases = TypeAdapter(list[tuple[int, ...]]).validate_json(bundle.files.get(PHRASES, "[]"))
        return Fitted(
            from_bytes(load(bundle.files[WEIGHTS])),
            TypeAdapter(Selector).validate_json(bundle.files[SELECTOR]),
            TypeAdapter(Habits).validate_json(bundle.files[HABITS]),
            TypeAdapter(Blur).validate_json(bundle.files[BLUR]),
            bundle.manifest.hub,
            {phrase[:-1]: phrase[-1] for phrase in phrases},
        )
