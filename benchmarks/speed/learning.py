"""Feature extraction and a training epoch, in turns with plain float32 on the same batches."""

import random
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch

from benchmarks.speed.cases import Bench
from benchmarks.speed.plain import PlainLstm, plain_epoch, plain_features, plain_vgg
from benchmarks.timing import compare
from model.device import choose_device
from model.epochs import Learner
from model.example import Example
from model.features import CPU_BATCH, FeatureCache, View
from model.lessons import Lessons
from model.limits import CANDIDATES
from model.recipe import RECIPES
from model.settings import read_settings
from model.starts import new_answerer
from model.vgg import FEATURES, Look
from model.words import WIDTH

PHOTOS, QUESTIONS, ROUNDS = 128, 8192, 3


def learning(bench: Bench) -> None:
    vgg, photos = plain_vgg(), list(islice(cycle(bench.photos(640)), PHOTOS))
    with tempfile.TemporaryDirectory() as name:
        cache = FeatureCache(Path(name), choose_device(read_settings()))
        for turn in range(ROUNDS):
            paths = written(Path(name, str(turn)), photos)
            bench.time(f"Seesay, features of {PHOTOS} photos", cache.extract, paths)
            batches = [photos[at : at + CPU_BATCH] for at in range(0, PHOTOS, CPU_BATCH)]
            bench.time("Plain float32, the same", list, (plain_features(vgg, batch) for batch in batches))
        ours, theirs = bench.medians().values()
        compare("Feature extraction", ours, theirs, 5)

        learner, lessons = made_up_course(Path(name), cache, QUESTIONS)
        plain = PlainLstm(1 + max(map(max, lessons.words)), CANDIDATES, WIDTH)
        for epoch in range(ROUNDS):
            bench.time(f"Seesay, an epoch of {QUESTIONS:,} questions", learner.learn, lessons, epoch)
            for sort, taught in (("the same recipe", True), ("no teacher", False)):
                shuffled = lessons.shuffled(learner.recipe.batch_size)
                bench.time(f"Plain float32, {sort}", plain_epoch, plain, shuffled, taught)
        ours, same, bare = bench.medians().values()
        compare("An epoch", ours, same, 3)
        compare("An epoch, beside one with no teacher", ours, bare, 3)


def written(folder: Path, photos: list[bytes]) -> list[str]:
    folder.mkdir()
    for number, photo in enumerate(photos):
        (folder / f"{number}.jpg").write_bytes(photo)
    return list(map(str, folder.iterdir()))


def made_up_course(folder: Path, cache: FeatureCache, questions: int) -> tuple[Learner, Lessons]:
    """As in VQA: three questions a photo, of three to nine words. The features are random."""
    chance, numbers = random.Random(0), np.random.default_rng(0)
    photos = written(folder / "made-up", [b""] * (questions // 3))
    views = (View(photo, mirrored) for photo in photos for mirrored in (False, True))
    cache.keep((view, Look(numbers.random(FEATURES).astype(np.float16), None)) for view in views)
    words = [f"word{number}" for number in range(CANDIDATES)]
    rows = (f"{word} {' '.join(map(str, numbers.normal(size=WIDTH).round(3)))}\n" for word in words)
    (vectors := folder / "vectors.txt").write_text("".join(rows))
    examples = [
        Example(
            n, chance.choice(photos), " ".join(chance.choices(words, k=chance.randint(3, 9))), (word,) * 10
        )
        for n, word in zip(range(questions), cycle(words))
    ]
    torch.manual_seed(0)
    answerer = new_answerer("lstm", examples, vectors, cache)
    return Learner(answerer.network, RECIPES["lstm"]), Lessons(examples, answerer.vocabulary, cache, False)
