"""The study's bundle: the adapter, and all that was fitted around it. docs/training.md describes it."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter
from safetensors.torch import load, save
from torch import Tensor

from model.bundle import SCORES, WEIGHTS, Manifest, find_bundle, from_bytes, opened, to_bytes, write_bundle
from model.result import Json
from model.study.habits import Habits
from model.study.retake import Blur
from model.study.selector import Selector

NETWORK = "study"
SELECTOR, HABITS, BLUR = "selector.json", "habits.json", "blur.json"


@dataclass(frozen=True)
class Fitted:
    adapter: dict[str, Tensor]
    selector: Selector
    habits: Habits
    blur: Blur
    hub: dict[str, str]


def save_fitted(folder: Path, fitted: Fitted, training: Json, scores: Json) -> None:
    files = {
        WEIGHTS: save(to_bytes(fitted.adapter)),
        SELECTOR: TypeAdapter(Selector).dump_json(fitted.selector),
        HABITS: TypeAdapter(Habits).dump_json(fitted.habits),
        BLUR: TypeAdapter(Blur).dump_json(fitted.blur),
        SCORES: json.dumps(scores, indent=1).encode(),
    }
    write_bundle(folder, files, Manifest(network=NETWORK, hub=fitted.hub, files={}, training=training))


def load_fitted(name: str) -> Fitted:
    with opened(find_bundle(name), NETWORK) as (manifest, read):
        return Fitted(
            from_bytes(load(read(WEIGHTS))),
            TypeAdapter(Selector).validate_json(read(SELECTOR)),
            TypeAdapter(Habits).validate_json(read(HABITS)),
            TypeAdapter(Blur).validate_json(read(BLUR)),
            manifest.hub,
        )
