"""SmolVLM put to use: it sees a picture, remembers it, and writes."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream
from torch import Tensor

from model.steps import step
from model.study.chat import as_words
from model.study.smol.networks import Run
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

    def see(self, picture: Image.Image) -> Sight:
        step()
        square = picture.convert("RGB").resize((self.script.side,) * 2, Image.Resampling.LANCZOS)
        tokens, gist = self.eye(pixels := torch.from_numpy(np.array(square)))
        pixels.zero_()  # A runtime holds on to its last input, and the photo may be deleted.
        return Sight(tokens.float().cpu(), gist.cpu())

    @torch.no_grad()
    def remember(self, sight: Sight, words: str = "") -> Memory:
        step()
        tokens = torch.tensor([*self.script.opening, *self.encode(words)])
        seen = torch.zeros(len(tokens), self.script.width)
        seen[tokens == self.script.photo] = sight.tokens
        places, first = torch.arange(len(tokens)), torch.tensor([0])
        sees = places[:, None] >= places
        past, plain = torch.zeros(self.script.memory), torch.tensor([False])
        return self.decoder(tokens, places, sees[:, :0], sees, past, first, plain, seen)[1]

    def decode(self, tokens: Tensor, *rest: Tensor) -> list[Tensor]:
        """The decoder on words alone."""
        return list(self.decoder(tokens, *rest, torch.zeros(len(tokens), self.script.width)))

    def reply(self, picture: Image.Image, request: str, most_tokens: int) -> Generator[str, None, None]:
        return self.write(self.remember(self.see(picture)), request, most_tokens)

    @torch.no_grad()
    def write(self, memory: Memory, request: str, most_tokens: int) -> Generator[str, None, None]:
        """Of the photo alone, whatever words were remembered after it."""
        tree = Tree(self.decode, [memory[:, :, : len(self.script.opening)]])
        path, stream = (0, *self.request(request)), DecodeStream(skip_special_tokens=True)
        for _ in range(most_tokens):
            if (token := int(tree.after([path]).cpu().numpy().argmax())) == self.script.end:
                return
            path += (token,)
            yield stream.step(self.tokenizer, token) or ""

    def encode(self, words: str, then: str = "") -> Tokens:
        return tuple(self.tokenizer.encode(as_words(words) + then, add_special_tokens=False).ids)

    def request(self, words: str) -> Tokens:
        """With the end of the person's turn."""
        return self.encode(words, self.script.closing)
