"""SmolVLM put to use: it sees a picture, remembers it, and writes."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream
from torch import Tensor

from model.steps import step
from model.study.chat import as_words
from model.study.smol.networks import Run
from model.study.smol.phrases import Phrases, guess
from model.study.smol.tree import Memory, Tokens, Tree


@dataclass(frozen=True)
class Script:
    """How the model frames a conversation, and its sizes."""

    opening: Tokens
    """All that comes before the person's words, with the photo's tokens."""
    closing: str
    photo: int
    end: int
    side: int
    width: int
    memory: tuple[int, int, int, int]
    """The shape of an empty one."""


@dataclass(frozen=True)
class Sight:
    """A photo as the model saw it."""

    tokens: Tensor
    """[64, width]"""
    gist: Tensor
    """The vision network's average output, for judging the photo itself."""


@dataclass(frozen=True)
class Reasoner:
    script: Script
    tokenizer: Tokenizer
    eye: Run
    decoder: Run
    phrases: Phrases = field(default_factory=dict)

    def see(self, picture: Image.Image) -> Sight:
        step()
        square = picture.convert("RGB").resize((self.script.side,) * 2, Image.Resampling.LANCZOS)
        tokens, gist = self.eye(torch.from_numpy(np.array(square)))
        return Sight(tokens.float().cpu(), gist.cpu())

    @torch.no_grad()
    def remember(self, sight: Sight, words: str = "") -> Memory:
        tree = self._new_tree(sight)
        tree.after([(0, *self.script.opening, *self.encode(words))])
        assert tree.fresh is not None
        return tree.fresh

    def decode(self, tokens: Tensor, *rest: Tensor, sight: Sight | None = None) -> Sequence[Tensor]:
        seen = torch.zeros(len(tokens), self.script.width)
        if sight and len(tokens) >= len(self.script.opening):  # Only a first pass is so long.
            seen[(torch.tensor(self.script.opening) == self.script.photo).nonzero()[:, 0]] = sight.tokens
        return self.decoder(tokens, *rest, seen)

    def reply(self, picture: Image.Image, request: str, most_tokens: int) -> Generator[str, None, None]:
        return self._write(self._new_tree(self.see(picture)), self.script.opening, request, most_tokens)

    def write(self, memory: Memory, request: str, most_tokens: int) -> Generator[str, None, None]:
        """Of the photo alone, whatever words were remembered after it."""
        return self._write(
            Tree(self.decode, [memory[:, :, : len(self.script.opening)]]), (), request, most_tokens
        )

    def _new_tree(self, sight: Sight) -> Tree:
        return Tree(partial(self.decode, sight=sight), [torch.zeros(self.script.memory)])

    @torch.no_grad()
    def _write(self, tree: Tree, start: Tokens, request: str, most_tokens: int) -> Generator[str, None, None]:
        path, stream = (0, *start, *self.request(request)), DecodeStream(skip_special_tokens=True)
        longest = len(path) + most_tokens
        while True:
            guessed = guess(path[len(start) :], self.phrases)
            after = tree.after([path + guessed[:length] for length in range(len(guessed) + 1)])
            for token, expected in zip_longest(after.cpu().numpy().argmax(1).tolist(), guessed):
                if token == self.script.end:
                    return
                path += (token,)
                yield stream.step(self.tokenizer, token) or ""
                if len(path) == longest:
                    return
                if token != expected:
                    break
            tree.cut_back(path[:-1])

    def encode(self, words: str, then: str = "") -> Tokens:
        return tuple(self.tokenizer.encode(as_words(words) + then, add_special_tokens=False).ids)

    def request(self, words: str) -> Tokens:
        """With the end of the person's turn."""
        return self.encode(words, self.script.closing)
