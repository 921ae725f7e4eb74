"""A trained model as one folder. docs/training.md describes the format."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import torch
from pydantic import BaseModel, TypeAdapter
from safetensors.torch import load, save
from torch import Tensor

from model import hub
from model.answerer import Answerer
from model.calibration import Calibration
from model.lstm import LstmCnn
from model.problem import Problem
from model.result import Json
from model.vocabulary import Vocabulary

FORMAT = 1
SERVED_BY = {"lstm": "SEESAY_MODEL", "study": "SEESAY_SELECTOR"}
SHIPPED = Path(__file__).parent / "bundles"

MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
VOCABULARY = "vocabulary.json"
CALIBRATION = "calibration.json"
SCORES = "scores.json"


class Manifest(BaseModel):
    format: int = FORMAT
    network: str = "lstm"
    hub: dict[str, str]
    """The SHA-256 of the hub weights that it was fitted on, by repository."""
    files: dict[str, str]
    training: Json


def find_bundle(name: str) -> Path:
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}"))
    folder = SHIPPED / name if name in shipped else Path(name).expanduser()
    if not (folder / MANIFEST).is_file():
        raise Problem(
            f"There is no bundle at {name}. Give a bundle's folder, or one of: {', '.join(shipped)}."
        )
    return folder


def save_bundle(folder: Path, answerer: Answerer, vgg_digest: str, training: Json, scores: Json) -> None:
    files = {
        WEIGHTS: save(to_bytes(answerer.network.state_dict())),
        VOCABULARY: TypeAdapter(Vocabulary).dump_json(answerer.vocabulary),
        CALIBRATION: TypeAdapter(Calibration).dump_json(answerer.calibration, indent=1),
        SCORES: json.dumps(scores, indent=1).encode(),
    }
    write_bundle(folder, files, Manifest(hub={hub.VGG: vgg_digest}, files={}, training=training))


def write_bundle(folder: Path, files: dict[str, bytes], manifest: Manifest) -> None:
    for name, content in files.items():
        (folder / name).write_bytes(content)
    manifest = manifest.model_copy(update={"files": {name: hub.digest(folder / name) for name in files}})
    # Last and in one step, since a folder with a manifest is taken to be whole.
    draft = folder / f"{MANIFEST}.part"
    draft.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    draft.replace(folder / MANIFEST)


def load_bundle(folder: Path, vgg_digest: str, device: torch.device) -> Answerer:
    with opened(folder, "lstm") as (manifest, read):
        vocabulary = TypeAdapter(Vocabulary).validate_json(read(VOCABULARY))
        calibration = TypeAdapter(Calibration).validate_json(read(CALIBRATION))
        state = from_bytes(load(read(WEIGHTS)))
    network = LstmCnn(state["words.weight"], len(vocabulary.answers))
    network.load_state_dict(state)
    if manifest.hub.get(hub.VGG) != vgg_digest:
        print(f"{folder} was fitted on other VGG-16 weights, so it will never be sure.", file=sys.stderr)
        calibration = replace(calibration, sure_from=None)
    return Answerer(network.to(device).eval(), vocabulary, calibration)


def network_in(folder: Path) -> str:
    with opened(folder) as (manifest, _):
        return manifest.network


@contextmanager
def opened(folder: Path, network: str | None = None) -> Iterator[tuple[Manifest, Callable[[str], bytes]]]:
    """A bundle's manifest, and a reader of its files that checks each against it."""

    def read(name: str) -> bytes:
        if hub.digest(folder / name) != manifest.files[name]:
            raise ValueError(f"{name} has changed since it was saved")
        return (folder / name).read_bytes()

    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        if content["format"] != FORMAT or content["network"] not in SERVED_BY:
            raise Problem(f"The bundle in {folder} is from a newer Seesay. Upgrade to open it.")
        manifest = Manifest.model_validate(content)
        if network not in (None, manifest.network):
            raise Problem(
                f"The bundle in {folder} is of another kind. Name it in {SERVED_BY[manifest.network]}."
            )
        yield manifest, read
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Problem(f"The bundle in {folder} is damaged. Copy or train it again. ({error})") from error


def to_bytes(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each matrix as 8-bit numbers, with one step size per row."""
    stored = {}
    for name, values in state.items():
        stored[name] = values.cpu()
        if values.dim() == 2:
            step = stored[f"{name}.step"] = stored[name].abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            stored[name] = (stored[name] / step).round().to(torch.int8)
    return stored


def from_bytes(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: values * stored[f"{name}.step"] if values.dtype == torch.int8 else values
        for name, values in stored.items()
        if not name.endswith(".step")
    }
