"""The deep multimodal similarity model of Choi and Narayanan's "Visual Question Answering with
Various Feature Combinations": two tanh towers, and the cosine of their outputs."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.networks.parts import PhotoInput, dropped
from model.vgg import FEATURES

WIDTH = 192
GAMMA = 15.0

Parts = Mapping[str, Tensor]
"""Under "photo", [row, FEATURES]. Under "question" and "answer", [row, piece] numbers from a Spelling."""


class Task(NamedTuple):
    query: tuple[str, ...]
    document: tuple[str, ...]


TASKS = {
    "choice": Task(("photo", "question"), ("answer",)),
    "qa-retrieval": Task(("photo",), ("question", "answer")),
    "image-retrieval": Task(("question", "answer"), ("photo",)),
    "jeopardy": Task(("photo", "answer"), ("question",)),
}


def inputs_of(side: Collection[str]) -> list[str]:
    """A question and an answer on one side are read as one text, so that each teaches the other's words."""
    return [part for part in side if part != "answer" or "question" not in side]


class TextInput(nn.Module):
    """A bag of letter trigrams, weighted by rarity, and the sum of the words' vectors."""

    rarities: Tensor
    meanings: Tensor

    def __init__(self, rarities: Tensor, meanings: Tensor) -> None:
        super().__init__()
        self.register_buffer("rarities", rarities)
        self.register_buffer("meanings", meanings)
        self.width = len(rarities) + meanings.shape[1]

    def forward(self, pieces: Tensor) -> Tensor:
        # The first trigram and the first word are both padding, and weigh nothing.
        trigrams, words = pieces.clamp(min=0), (-pieces).clamp(min=0)
        bag = self.rarities.new_zeros(len(pieces), len(self.rarities))
        bag.scatter_add_(1, trigrams, self.rarities[trigrams])
        meaning = functional.embedding_bag(words, self.meanings, mode="sum", padding_idx=0)
        return torch.cat([0.6 * functional.normalize(bag), functional.normalize(meaning)], 1)


class Dmsm(nn.Module):
    gamma: Tensor

    def __init__(self, task: Task, text: TextInput) -> None:
        super().__init__()
        self.task, self.photo, self.text = task, PhotoInput(), text
        # A tower's first layer over its concatenated inputs, kept as one piece for each.
        widths = {
            part: FEATURES if part == "photo" else text.width for side in task for part in inputs_of(side)
        }
        self.first = nn.ModuleDict({part: nn.Linear(width, WIDTH) for part, width in widths.items()})
        self.second = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in task)
        self.register_buffer("gamma", torch.tensor(GAMMA))

    def forward(self, queries: Parts, documents: Parts) -> Tensor:
        """[query, document] logits."""
        ours, theirs = self.embed(queries), self.embed(documents)
        with torch.autocast(ours.device.type, enabled=False):
            return self.gamma * ours @ theirs.T

    def embed(self, parts: Parts) -> Tensor:
        """[row, WIDTH] unit vectors, from the tower that takes these parts."""
        second = self.second[[set(side) for side in self.task].index(set(parts))]
        sums = [self.first[part](dropped(x, 0.2, self.training)) for part, x in self.read(parts).items()]
        return functional.normalize(second(torch.stack(sums).sum(0).tanh()).tanh().float())

    def read(self, side: Parts) -> Parts:
        """A tower's inputs."""
        inputs = {}
        for part in inputs_of(side):
            if part == "photo":
                inputs[part] = functional.normalize(self.photo(side[part]))
            else:
                inputs[part] = self.text(torch.cat([side[text] for text in side if text != "photo"], 1))
        return inputs
