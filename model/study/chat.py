"""The vision-language model, wherever it runs."""

from collections.abc import Generator, Sequence
from typing import Protocol

from PIL import Image


class Chat(Protocol):
    def reply(
        self, picture: Image.Image, turns: Sequence[str], most_tokens: int
    ) -> Generator[str, None, None]:
        """The answer in pieces, as it is written. `turns` alternate, and the person's are first and last."""
