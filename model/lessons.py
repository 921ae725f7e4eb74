"""Examples as batches of tensors, read as they are needed."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.datasets import Example
from model.features import FeatureCache, View
from model.scoring import commonest
from model.text import tokenize
from model.vocabulary import Vocabulary, padded


class Batch(NamedTuple):
    words: Tensor
    features: Tensor
    shares: Tensor
    """[question, answer]: how people's listed answers were divided."""


class Lessons:
    """The questions whose commonest answer is on the list."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, cache: FeatureCache) -> None:
        self.cache = cache
        self.numbers = vocabulary.answer_numbers
        self.examples = [example for example in examples if commonest(example.answers) in self.numbers]
        self.words = [vocabulary.encode(tokenize(example.question)) for example in self.examples]
        self.lengths = torch.tensor(list(map(len, self.words)))

    def __len__(self) -> int:
        return len(self.examples)

    def typical_features(self) -> Tensor:
        sample = self.examples[:: math.ceil(len(self) / 4096)]
        return torch.from_numpy(self.cache.features(View(example.photo) for example in sample))

    def answer_frequencies(self) -> Tensor:
        answers = torch.tensor([self.numbers[commonest(example.answers)] for example in self.examples])
        return answers.bincount() / len(self)

    def in_order(self, size: int) -> Iterator[Batch]:
        return (self._batch(rows.tolist(), 0) for rows in self.lengths.argsort(stable=True).split(size))

    def shuffled(self, size: int) -> Iterator[Batch]:
        """Each batch has questions of roughly one length, as the LSTM pays for the longest."""
        batches = (self.lengths + 5 * torch.rand(len(self))).argsort().split(size)
        return (self._batch(batches[number].tolist(), 0.5) for number in torch.randperm(len(batches)))

    def _batch(self, rows: list[int], mirrored: float) -> Batch:
        views, shares = [], np.zeros((len(rows), len(self.numbers)), np.float32)
        for row, share, chance in zip(rows, shares, torch.rand(len(rows)).tolist(), strict=True):
            example = self.examples[row]
            views.append(View(example.photo, chance < mirrored and not _names_a_side(example)))
            listed = [self.numbers[answer] for answer in example.answers if answer in self.numbers]
            np.add.at(share, listed, 1 / len(listed))
        words = padded([self.words[row] for row in rows])
        parts = (words, torch.from_numpy(self.cache.features(views)), torch.from_numpy(shares))
        return Batch(*(part.to(self.cache.device) for part in parts))


def _names_a_side(example: Example) -> bool:
    text = " ".join((example.question.lower(), *example.answers))
    return "left" in text or "right" in text
