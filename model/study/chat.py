"""The vision-language model, wherever it runs."""

from collections.abc import Generator
from typing import Protocol

from PIL import Image


class Chat(Protocol):
    def reply(self, picture: Image.Image, request: str, most_tokens: int) -> Generator[str, None, None]:
        """The answer in pieces, as it is written."""


def as_words(text: str) -> str:
    """A question or a sign that spells one of the model's control tokens must not act as one."""
    return text.translate(str.maketrans("<>[]|", "()()/"))
