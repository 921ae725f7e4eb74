"""Examples as batches of tensors, read as they are needed."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from model.example import Example
from model.features import FeatureCache, View
from model.scoring import commonest
from model.text import tokenize
from model.vocabulary import Vocabulary, padded


class Batch(NamedTuple):
    inputs: tuple[Any, ...]
    """The network's arguments."""
    shares: Tensor
    """[question, answer or document]: how the right ones are divided."""


class Course(Protocol):
    """What the training loop learns from."""

    def __len__(self) -> int: ...
    def in_order(self, size: int) -> Iterator[Batch]: ...
    def shuffled(self, size: int) -> Iterator[Batch]: ...


class Lessons:
    """The questions whose commonest answer is on the list."""

    def __init__(
        self, examples: Sequence[Example], vocabulary: Vocabulary, cache: FeatureCache, regions: bool
    ) -> None:
        self.cache, self.regions = cache, regions
        self.numbers = vocabulary.answer_numbers
        self.examples = [example for example in examples if commonest(example.answers) in self.numbers]
        self.words = [vocabulary.encode(tokenize(example.question)) for example in self.examples]
        self.lengths = torch.tensor(list(map(len, self.words)))

    def __len__(self) -> int:
        return len(self.examples)

    def answer_frequencies(self) -> Tensor:
        answers = torch.tensor([self.numbers[commonest(example.answers)] for example in self.examples])
        return answers.bincount() / len(self)

    def in_order(self, size: int) -> Iterator[Batch]:
        return (self._batch(rows.tolist(), 0) for rows in self.lengths.argsort(stable=True).split(size))

    def shuffled(self, size: int, rounds: int = 1) -> Iterator[Batch]:
        """Each batch has questions of roughly one length, as the LSTM pays for the longest."""
        batches = (
            (self.lengths.repeat(rounds) + 5 * torch.rand(rounds * len(self))).argsort() % len(self)
        ).split(size)
        return (self._batch(batches[number].tolist(), 0.5) for number in torch.randperm(len(batches)))

    def _batch(self, rows: list[int], mirrored: float) -> Batch:
        views, shares = [], np.zeros((len(rows), len(self.numbers)), np.float32)
        for row, share, chance in zip(rows, shares, torch.rand(len(rows)).tolist(), strict=True):
            example = self.examples[row]
            views.append(view_of(example, chance < mirrored))
            listed = [self.numbers[answer] for answer in example.answers if answer in self.numbers]
            for number in listed:
                share[number] += 1 / len(listed)
        words = padded([self.words[row] for row in rows]).to(self.cache.device)
        inputs = (words, *photos(views, self.cache, self.regions))
        return Batch(inputs, torch.from_numpy(shares).to(self.cache.device))


def view_of(example: Example, mirrored: bool) -> View:
    text = " ".join((example.question.lower(), *example.answers)) if mirrored else ""
    return View(example.photo, mirrored and "left" not in text and "right" not in text)


def photos(views: Sequence[View], cache: FeatureCache, regions: bool) -> tuple[Tensor, Tensor | None]:
    features = torch.from_numpy(cache.features(views)).to(cache.device)
    return features, torch.from_numpy(cache.regions(views)).to(cache.device) if regions else None


def typical_photos(
    examples: Sequence[Example], cache: FeatureCache, regions: bool
) -> tuple[Tensor, Tensor | None]:
    sample = examples[:: math.ceil(len(examples) / (1024 if regions else 4096))]
    return photos([View(example.photo) for example in sample], cache, regions)
