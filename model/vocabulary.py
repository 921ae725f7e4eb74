"""The words that a model knows and the answers that it can give."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

PADDING, UNKNOWN = 0, 1
RESERVED = ("<padding>", "<unknown>")


@dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]
    """Starts with RESERVED."""
    answers: tuple[str, ...]

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def answer_numbers(self) -> dict[str, int]:
        return {answer: number for number, answer in enumerate(self.answers)}

    def encode(self, words: Sequence[str]) -> tuple[int, ...]:
        return tuple(self.word_numbers.get(word, UNKNOWN) for word in words)

    def understands(self, words: Sequence[str]) -> bool:
        return 2 * sum(word in self.word_numbers for word in words) > len(words)


def padded(questions: Sequence[tuple[int, ...]]) -> Tensor:
    """[question, word]"""
    longest = max(map(len, questions))
    return torch.tensor([words + (PADDING,) * (longest - len(words)) for words in questions])
