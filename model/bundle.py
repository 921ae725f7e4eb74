"""Networks into bundles, and out again."""

import json
import sys
from dataclasses import replace

import torch
from pydantic import TypeAdapter
from safetensors.torch import load, save
from torch import Tensor, nn

from model import hub
from model.answerer import NETWORKS, Answerer
from model.calibration import Calibration
from model.features import FeatureCache
from model.limits import CANDIDATES
from model.manifest import GLANCE, SCORES, Bundle, Manifest, undamaged
from model.networks.dmsm import TASKS, Dmsm, TextInput
from model.recipe import MATCHERS
from model.result import Json
from model.retraining.live import live_bundle
from model.settings import read_settings
from model.similarity.matcher import Matcher
from model.similarity.spelling import Spelling
from model.vocabulary import Vocabulary

WEIGHTS = "weights.safetensors"
VOCABULARY = "vocabulary.json"
CALIBRATION = "calibration.json"

Model = Answerer | Matcher


def bundled(model: Model, network: str, vgg_digest: str, training: Json, scores: Json) -> Bundle:
    files = {
        WEIGHTS: save(to_bytes(model.network.state_dict())),
        VOCABULARY: TypeAdapter(type(model.vocabulary)).dump_json(model.vocabulary),
        SCORES: json.dumps(scores, indent=1).encode(),
    }
    bundle = Bundle.made(
        network, Manifest(network=network, hub={hub.VGG: vgg_digest}, training=training), files
    )
    return recalibrated(bundle, model.calibration) if isinstance(model, Answerer) else bundle


def recalibrated(bundle: Bundle, calibration: Calibration) -> Bundle:
    stored = TypeAdapter(Calibration).dump_json(calibration, indent=1)
    return Bundle.made(bundle.name, bundle.manifest, {**bundle.files, CALIBRATION: stored})


def load_model(bundle: Bundle, vgg_digest: str, device: torch.device) -> Model:
    return (
        load_matcher(bundle, device) if bundle.role in MATCHERS else load_answerer(bundle, vgg_digest, device)
    )


def load_as_served(bundle: Bundle, cache: FeatureCache) -> Model:
    """`choice` comes with the live Jeopardy model, which re-ranks its answers."""
    model = load_model(bundle, cache.digest, cache.device)
    if isinstance(model, Matcher) and bundle.role == "choice":
        return replace(model, reranker=load_matcher(live_bundle(read_settings(), "jeopardy"), cache.device))
    return model


def load_answerer(bundle: Bundle, vgg_digest: str, device: torch.device) -> Answerer:
    with undamaged(bundle.serving(GLANCE).name):
        vocabulary = TypeAdapter(Vocabulary).validate_json(bundle.files[VOCABULARY])
        calibration = TypeAdapter(Calibration).validate_json(bundle.files[CALIBRATION])
        state = from_bytes(load(bundle.files[WEIGHTS]))
        if len(state["words.weight"]) != len(vocabulary.words) or len(vocabulary.answers) > CANDIDATES:
            raise ValueError("its vocabulary does not fit its weights")
        network = NETWORKS[bundle.manifest.network](state["words.weight"], len(vocabulary.answers))
        _fill(network, state)
    if bundle.manifest.hub.get(hub.VGG) != vgg_digest:
        print(f"{bundle.name} was fitted on other VGG-16 weights, so it will never be sure.", file=sys.stderr)
        calibration = replace(calibration, sure_from=None)
    return Answerer(network.to(device).eval(), vocabulary, calibration)


def load_matcher(bundle: Bundle, device: torch.device) -> Matcher:
    with undamaged(bundle.name):
        spelling = TypeAdapter(Spelling).validate_json(bundle.files[VOCABULARY])
        state = from_bytes(load(bundle.files[WEIGHTS]))
        text = TextInput(state["text.rarities"], state["text.meanings"])
        if (len(text.rarities), len(text.meanings)) != (len(spelling.trigrams), len(spelling.words)):
            raise ValueError("its vocabulary does not fit its weights")
        network = Dmsm(TASKS[bundle.manifest.network], text)
        _fill(network, state)
    return Matcher(network.to(device).eval(), spelling, bundle.id)


def _fill(network: nn.Module, state: dict[str, Tensor]) -> None:
    if not all(values.sum().isfinite() for values in state.values()):
        raise ValueError("some weights are not numbers")
    network.load_state_dict(state)


def to_bytes(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each matrix as 8-bit numbers, with one step size per row."""
    stored = {}
    for name, values in state.items():
        stored[name] = values.cpu().contiguous()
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
