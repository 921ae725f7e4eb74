"""From data folders to a calibrated bundle."""

import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils import parametrize

from model import bundle, hub
from model.answerer import Answerer
from model.calibrating import calibrated
from model.calibration import Calibration
from model.datasets import Example, read_split
from model.epochs import CHECKPOINT, run_epochs
from model.evaluation import evaluate
from model.features import FeatureCache
from model.lessons import Lessons
from model.limits import CANDIDATES
from model.lstm import LstmCnn, SharedMeaning
from model.problem import Problem
from model.recipe import Recipe
from model.result import Json
from model.scoring import commonest
from model.text import tokenize
from model.vocabulary import RESERVED, Vocabulary
from model.words import ENCODER, encode_words, read_glove


def train_bundle(
    folders: Sequence[Path], out: Path, glove: Path | None, recipe: Recipe, cache: FeatureCache
) -> Json:
    """Writes the bundle, and returns its scores on what was held out of each folder."""
    if out.exists() and any(out.iterdir()) and not any(out.glob(f"{CHECKPOINT}.*")):
        raise Problem(f"{out} is not empty, and training would overwrite it. Name a new folder with --out.")
    sources = {str(folder): read_split(folder, "train") for folder in folders}
    learned, held = hold_out(sources)
    all_held = list(chain(*held.values()))

    torch.manual_seed(recipe.seed)
    vocabulary, vectors = _vocabulary(learned, glove, cache.device)
    lessons, checks = (Lessons(examples, vocabulary, cache) for examples in (learned, all_held))
    if not len(checks):
        raise Problem("No held-out question has an answer that training has too. Add more data.")
    cache.extract((example.photo for example in chain(learned, all_held)), mirrors=True)
    network = _untrained(vocabulary, vectors, lessons)

    training = asdict(recipe) | {
        "word_vectors": glove.name if glove else ENCODER,
        "data": {Path(name).resolve().name: len(examples) for name, examples in sources.items()},
        "held_out": len(all_held),
    }
    curves = run_epochs(
        network.to(cache.device), lessons, checks, recipe, out, _fingerprint(training, learned, glove)
    )

    parametrize.remove_parametrizations(network.output, "weight")

    # Calibrated as it will be loaded, after rounding to 8 bits.
    network.load_state_dict(bundle.from_bytes(bundle.to_bytes(network.state_dict())))
    answerer = calibrated(Answerer(network, vocabulary, Calibration()), list(held.values()), cache)
    scores = {
        Path(name).resolve().name: evaluate(answerer, examples, cache)[2]
        for name, examples in held.items()
        if examples
    }
    bundle.save_bundle(out, answerer, cache.digest, training, {"held_out": scores, "epochs": curves})
    (out / f"{CHECKPOINT}.pt").unlink()
    return scores


def hold_out(sources: dict[str, list[Example]]) -> tuple[list[Example], dict[str, list[Example]]]:
    """Keeps whole photos back for calibration: a tenth of each source, more of a small one so that
    it has a say, and never more than calibration has use for."""
    kept_back = set()
    for examples in sources.values():
        share = min(max(0.1, 300 / len(examples)), 0.4, 10_000 / len(examples))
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


def _vocabulary(
    examples: Sequence[Example], glove: Path | None, device: torch.device
) -> tuple[Vocabulary, Tensor]:
    counts = Counter(commonest(example.answers) for example in examples)
    del counts[""]
    answers = tuple(answer for answer, _ in counts.most_common(CANDIDATES))
    if len(answers) < 2:
        raise Problem("The training questions have fewer than two different answers.")
    used = Counter(word for example in examples for word in tokenize(example.question))
    found = read_glove(glove, used) if glove else encode_words(used, device)
    vectors = torch.stack(list(found.values()))
    vectors = vectors / vectors.std()
    # A repeated word that the source lacks gets a random vector, which at least tells it apart.
    lacking = [word for word, count in used.items() if count > 1 and word not in found]
    width = vectors.shape[1]
    vectors = torch.cat([torch.zeros(len(RESERVED), width), vectors, torch.randn(len(lacking), width)])
    return Vocabulary((*RESERVED, *found, *lacking), answers), vectors


def _untrained(vocabulary: Vocabulary, vectors: Tensor, lessons: Lessons) -> LstmCnn:
    """Starts at the average photo, and at how common each answer is."""
    network = LstmCnn(vectors, len(vocabulary.answers))
    network.photo.fit(lessons.typical_features())
    network.output.bias.data = lessons.answer_frequencies().log()
    meanings = [vectors[list(vocabulary.encode(answer.split()))].mean(0) for answer in vocabulary.answers]
    parametrize.register_parametrization(network.output, "weight", SharedMeaning(torch.stack(meanings)))
    return network


def _fingerprint(training: Json, examples: Sequence[Example], glove: Path | None) -> str:
    """Tells whether an interrupted run was this one."""
    digest = hashlib.sha256(repr((training, glove and hub.digest(glove))).encode())
    for example in examples:
        digest.update(repr((_name(example), example.question, example.answers)).encode())
    return digest.hexdigest()
