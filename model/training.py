"""From data folders to a bundle, the same way for every network."""

import hashlib
import os
import sys
import zlib
from collections.abc import Container, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import torch
from torch.nn.utils import parametrize

from model import hub
from model.answerer import NETWORKS, Answerer
from model.bundle import Model, bundled, from_bytes, load_answerer, load_matcher, to_bytes
from model.calibrating import calibrated
from model.datasets import read_split
from model.epochs import CHECKPOINT, run_epochs
from model.evaluation import Evaluated, evaluate
from model.example import Example
from model.features import FeatureCache
from model.lessons import Course, Lessons
from model.manifest import GLANCE, ROLES, Bundle
from model.networks.dmsm import TASKS
from model.problem import Problem
from model.recipe import ANSWERERS, MATCHERS, Recipe
from model.result import Json
from model.retraining.rehearsal import Rehearsal
from model.similarity.evaluation import answered, calibrate_choice, evaluate_matcher
from model.similarity.pairs import Pairs
from model.similarity.start import extended_matcher, new_matcher
from model.starts import answers_by_frequency, extended_answerer, new_answerer
from model.terminal import one_line
from model.words import ENCODER

NAMED = 20


def train_bundle(
    network: str,
    folders: Sequence[Path],
    out: Path,
    recipe: Recipe,
    cache: FeatureCache,
    glove: Path | None = None,
    parent: Bundle | None = None,
) -> Json:
    """Writes the bundle, and returns its scores on what was held out of each folder."""
    if out.exists() and any(out.iterdir()) and not any(out.glob(f"*{CHECKPOINT}.*")):
        raise Problem(f"{out} is not empty, and training would overwrite it. Name a new folder with --out.")
    if parent and parent.manifest.network != network and not {parent.role, network} <= MATCHERS.keys():
        raise Problem(f"{network} cannot start from {parent.name}, which holds {parent.manifest.network}.")
    sources = {str(folder): read_split(folder, "train") for folder in folders}
    # Retrieval has nothing to calibrate, and needs only enough for its learning curve.
    learned, held = hold_out(sources, 10_000 if ROLES[network] in (GLANCE, "choice") else 500)
    all_held = list(chain(*held.values()))
    attends = network in ANSWERERS and NETWORKS[network].attends
    cache.extract((example.photo for example in chain(learned, all_held)), mirrors=True, regions=attends)

    torch.manual_seed(recipe.seed)
    begin = _begin_answerer if network in ANSWERERS else _begin_matcher
    model, lessons, checks = begin(network, learned, all_held, cache, glove, parent)
    if not len(checks):
        raise Problem("No held-out question has an answer that training has too. Add more data.")

    training = asdict(recipe) | {
        "word_vectors": glove.name if glove else ENCODER,
        "data": {Path(name).resolve().name: len(examples) for name, examples in sources.items()},
        "held_out": len(all_held),
    }
    if parent:
        training["from"] = parent.id
    curves = run_epochs(
        model.network, lessons, checks, recipe, out, _fingerprint(network, training, learned, glove)
    )

    model = _finished(model, list(held.values()), cache, parent)
    scores = {
        Path(name).resolve().name: evaluated(model, each, cache)[2] for name, each in held.items() if each
    }
    bundled(model, network, cache.digest, training, {"held_out": scores, "epochs": curves}).write(out)
    (out / f"{CHECKPOINT}.pt").unlink()
    return scores


def evaluated(model: Model, examples: Sequence[Example], cache: FeatureCache) -> Evaluated:
    cache.extract((example.photo for example in examples), regions=model.attends)
    if isinstance(model, Answerer):
        return evaluate(model, examples, cache)
    return evaluate_matcher(model, examples, cache)


def _begin_answerer(
    network: str,
    learned: Sequence[Example],
    held: Sequence[Example],
    cache: FeatureCache,
    glove: Path | None,
    parent: Bundle | None,
) -> tuple[Model, Course, Course]:
    if parent:
        old = load_answerer(parent, cache.digest, cache.device)
        model = extended_answerer(old, learned, glove, cache.device)
    else:
        model = new_answerer(network, learned, glove, cache)
    lessons, checks = (Lessons(each, model.vocabulary, cache, model.attends) for each in (learned, held))
    _say_left_out(len(learned) - len(lessons))
    _say_unlisted([*learned, *held], model.vocabulary.answer_numbers)
    return model, Rehearsal(lessons, old, model, cache) if parent else lessons, checks


def _begin_matcher(
    network: str,
    learned: Sequence[Example],
    held: Sequence[Example],
    cache: FeatureCache,
    glove: Path | None,
    parent: Bundle | None,
) -> tuple[Model, Course, Course]:
    _say_left_out(len(learned) - len(answered(learned)))
    learned, held = answered(learned), answered(held)
    if parent:
        model = extended_matcher(load_matcher(parent, cache.device), network, learned, glove)
    else:
        model = new_matcher(network, learned, glove, cache)
    lessons, checks = (Pairs(each, model.network.task, model.vocabulary, cache) for each in (learned, held))
    return model, lessons, checks


def _say_left_out(count: int) -> None:
    if count:
        print(f"{count:,} training questions are left out: their answer is rare or empty.", file=sys.stderr)


def _say_unlisted(examples: Sequence[Example], listed: Container[str]) -> None:
    if unlisted := [answer for answer in answers_by_frequency(examples) if answer not in listed]:
        named = one_line(", ".join(unlisted[:NAMED])) + ", and more" * (len(unlisted) > NAMED)
        print(
            f"It will never give {len(unlisted):,} of the answers, as they are too rare or all their photos "
            f"are held out for calibration: {named}. Add photos of any that matter.",
            file=sys.stderr,
        )


def _finished(
    model: Model, held: Sequence[Sequence[Example]], cache: FeatureCache, parent: Bundle | None
) -> Model:
    """Calibrated as it will be loaded, after rounding to 8 bits, and no bolder than its parent."""
    for layer in list(model.network.modules()):
        if parametrize.is_parametrized(layer):
            parametrize.remove_parametrizations(layer, "weight")
    model.network.load_state_dict(from_bytes(to_bytes(model.network.state_dict())))
    if isinstance(model, Answerer):
        return calibrated(model, held, cache, cautious=bool(parent))
    calibrate_choice(model, list(chain(*held)), cache)
    if parent and TASKS[parent.role] == model.network.task:
        model.network.gamma.clamp_(max=load_matcher(parent, cache.device).network.gamma)
    return model


def hold_out(
    sources: dict[str, list[Example]], most: int = 10_000
) -> tuple[list[Example], dict[str, list[Example]]]:
    """Keeps whole photos back for calibration: a tenth of each source, more of a small one so that
    it has a say, and never more questions than calibration has use for."""
    kept_back = set()
    for examples in sources.values():
        share = min(max(0.1, 300 / len(examples)), 0.4, most / len(examples))
        photos = sorted({_name(example) for example in examples}, key=lambda name: (zlib.crc32(name), name))
        kept_back.update(photos[: round(share * len(photos))])
    learned = [
        example for examples in sources.values() for example in examples if _name(example) not in kept_back
    ]
    if not kept_back or not learned:
        raise Problem("There are too few photos to train on some and calibrate on others.")
    return learned, {
        name: [e for e in examples if _name(e) in kept_back] for name, examples in sources.items()
    }


def _name(example: Example) -> bytes:
    return os.fsencode(os.path.basename(example.photo))


def _fingerprint(network: str, training: Json, examples: Sequence[Example], glove: Path | None) -> str:
    """Tells whether an interrupted run was this one."""
    digest = hashlib.sha256(repr((network, training, glove and hub.digest(glove))).encode())
    for example in examples:
        digest.update(repr((_name(example), example.question, example.answers)).encode())
    return digest.hexdigest()
