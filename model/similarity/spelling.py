"""Text as the similarity models read it: letter trigrams, and whole words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from model.text import normalise, tokenize


def trigrams_of(word: str) -> Iterator[str]:
    """#cat# gives #ca, cat and at#."""
    marked = f"#{word}#"
    return (marked[start : start + 3] for start in range(len(word)))


def words_of(part: str, text: str) -> Sequence[str]:
    return tokenize(text) if part == "question" else normalise(text).split()


@dataclass(frozen=True)
class Spelling:
    """Both lists start with padding."""

    words: tuple[str, ...]
    trigrams: tuple[str, ...]

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def trigram_numbers(self) -> dict[str, int]:
        return {trigram: number for number, trigram in enumerate(self.trigrams)}

    def encode(self, words: Sequence[str]) -> tuple[int, ...]:
        """Trigrams count up from zero and words down, so that one row holds both."""
        trigrams = (self.trigram_numbers.get(trigram) for word in words for trigram in trigrams_of(word))
        return (*filter(None, trigrams), *(-self.word_numbers.get(word, 0) for word in words)) or (0,)

    def knows(self, words: Sequence[str]) -> bool:
        return bool(words) and all(word in self.word_numbers for word in words)
