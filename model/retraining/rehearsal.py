"""Keeps fine-tuning from taking every photo for one of the admin's own.

Taught only that "What is this?" is a teapot or a kettle, a network says so of a dog too, and with
confidence. The data that it first learned from is seldom at hand, so it rehearses on made-up
photos, about which it must go on saying what its parent said."""

import math
from collections.abc import Iterator

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from model.answerer import Answerer
from model.features import FeatureCache
from model.lessons import Batch, Lessons
from model.regions import CHANNELS
from model.similarity.questions import QUESTIONS
from model.text import tokenize
from model.vocabulary import UNKNOWN, padded

THINGS = 3
"""In each made-up photo."""
LEAST_QUESTIONS = 640
"""In an epoch. A small data set is gone through several times, or it would make too few steps."""


class Rehearsal:
    def __init__(self, lessons: Lessons, parent: Answerer, child: Answerer, cache: FeatureCache) -> None:
        self.lessons, self.parent, self.device = lessons, parent, cache.device
        self.rounds = math.ceil(LEAST_QUESTIONS / max(1, len(lessons)))
        self.general = padded([child.vocabulary.encode(tokenize(question)) for question in QUESTIONS])
        old, new = parent.vocabulary.answers, child.vocabulary.answers
        self.kept = torch.tensor([a == b for a, b in zip(old, new, strict=False)], device=self.device)
        # VGG's last layer holds, for each of a thousand things, the features that speak for it.
        with safe_open(cache.weights, "pt") as weights:
            self.things = weights.get_tensor("head.fc.weight").to(self.device)

    def __len__(self) -> int:
        return len(self.lessons) * self.rounds

    def in_order(self, size: int) -> Iterator[Batch]:
        return self.lessons.in_order(size)

    def shuffled(self, size: int) -> Iterator[Batch]:
        return map(self._with_strangers, self.lessons.shuffled(size, self.rounds))

    @torch.no_grad()
    def _with_strangers(self, batch: Batch) -> Batch:
        """Each question again about a made-up photo, and as many general questions about others."""
        words, features, regions = batch.inputs
        size, longest = len(words), max(words.shape[1], self.general.shape[1])
        general = self.general[torch.randint(len(self.general), [size])].to(self.device)
        words = torch.cat(
            [functional.pad(each, (0, longest - each.shape[1])) for each in (words, words, general)]
        )
        features = torch.cat([features, self._made_up(2 * size).to(features)])
        if regions is not None:
            regions = torch.cat([regions, _scrambled(regions), _scrambled(regions)])
        known = words[size:].where(words[size:] < len(self.parent.vocabulary.words), UNKNOWN)
        logits = self.parent.network.eval()(
            known, features[size:], None if regions is None else regions[size:]
        )
        said = logits.masked_fill(~self.kept, -torch.inf).softmax(1)
        said = functional.pad(said, (0, batch.shares.shape[1] - said.shape[1]))
        return Batch((words, features, regions), torch.cat([batch.shares, said]))

    def _made_up(self, count: int) -> Tensor:
        things: Tensor = self.things[torch.randint(len(self.things), [count, THINGS])]
        mixed = (things * torch.rand(count, THINGS, 1, device=self.device).square()).sum(1)
        # Like a real photo's, a fifth of them are above zero.
        return (mixed / mixed.std(1, keepdim=True) - 0.8).relu()


def _scrambled(regions: Tensor) -> Tensor:
    order = torch.cat([torch.randperm(CHANNELS), CHANNELS + torch.randperm(regions.shape[2] - CHANNELS)])
    return regions[..., order]
