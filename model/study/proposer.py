"""Short answers and their probabilities, from SmolVLM and a small adapter.

The adapter acts only on the question and the answer. The photo and its text go through the plain
model once, before any question, and that work serves every question and every fold of training."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from PIL import Image
from torch import Tensor

from model.problem import Problem
from model.study.local import LocalChat, as_words
from model.study.tree import Memory, Tokens, Tree
from model.text import UNANSWERABLE, normalise

ADAPTER = LoraConfig(r=8, lora_alpha=16, target_modules=["q_proj", "v_proj", "o_proj", "down_proj"])
BRIEFLY = "\nGive a very brief answer."
MOST_TOKENS = 12
BEAMS = 8
RIVAL = math.log(0.1)
"""An unfinished answer is followed while it is at least this likely beside the best finished one."""


@dataclass(frozen=True)
class Sight:
    """A photo as the model saw it."""

    tokens: Tensor
    """[64, width]"""
    gist: Tensor
    """The vision network's average output, for judging the photo itself."""


@dataclass(frozen=True)
class Proposals:
    chances: dict[str, float]
    """The adapted model's log probability of each normalised answer, and of "unanswerable"."""
    plain_chances: dict[str, float]
    """The plain model's, as a second opinion."""


class Proposer:
    def __init__(self, chat: LocalChat) -> None:
        if chat.network.config.model_type not in ("idefics3", "smolvlm"):
            raise Problem("An adapter can be fitted only to a model of the SmolVLM family.")
        self.chat, self.network = chat, chat.network
        self.opening, self.closing = chat.prompt(["\0"]).split("\0")
        self.end: int = chat.processor.tokenizer.eos_token_id
        decoder = inject_adapter_in_model(ADAPTER, self.network.get_decoder())
        self.layers = [layer for layer in decoder.modules() if isinstance(layer, LoraLayer)]
        self.adapter = {name: weight for name, weight in decoder.named_parameters() if "lora_" in name}
        self._switch(False)
        blank = chat.inputs(Image.new("RGB", (8, 8)), self.opening)
        self.opening_tokens = blank["input_ids"][0].tolist()

    def load(self, adapter: dict[str, Tensor]) -> None:
        for name, weight in self.adapter.items():
            weight.data = adapter[name].to(weight, copy=True)

    @contextmanager
    def adapted(self) -> Iterator[None]:
        self._switch(True)
        try:
            yield
        finally:
            self._switch(False)

    @torch.no_grad()
    def see(self, picture: Image.Image) -> Sight:
        pixels = self.chat.inputs(picture, self.opening)["pixel_values"][0]
        patches = self.network.model.vision_model(pixel_values=pixels).last_hidden_state
        return Sight(self.network.model.connector(patches)[0].cpu(), patches[0].float().mean(0).cpu())

    @torch.no_grad()
    def remember(self, sight: Sight, text: Sequence[str]) -> Memory:
        printed = f"Text in the photo: {'; '.join(text).lower() or 'none'}\n"
        tokens = torch.tensor([*self.opening_tokens, *self.encode(printed)], device=self.network.device)
        vectors = self.network.get_input_embeddings()(tokens)
        vectors[tokens == self.network.config.image_token_id] = sight.tokens.to(vectors)
        cache = self.network.get_decoder()(inputs_embeds=vectors[None], use_cache=True).cache
        return torch.stack([torch.stack([keys, values]) for keys, values, _ in cache])

    @torch.no_grad()
    def propose(self, memory: Memory, question: str, offered: Sequence[str]) -> Proposals:
        """Its own likeliest answers, and its opinion of those that others have offered."""
        prompt = (0, *self.asking(question))
        with self.adapted():
            chances = self._search(Tree(self.network, [memory]), prompt, [UNANSWERABLE, *offered])
        plain = Tree(self.network, [memory])
        # Left to itself the model writes a short answer as a sentence.
        endings = [(prompt, self.encode(f" {answer.capitalize()}.")) for answer in chances]
        plain_chances = dict(zip(chances, plain.chances(endings).tolist(), strict=True))
        return Proposals(chances, plain_chances)

    @torch.no_grad()
    def weigh(self, memory: Memory, question: str, answers: Sequence[str]) -> list[float]:
        """The log probability of each of these answers."""
        prompt = (0, *self.asking(question))
        with self.adapted():
            return (
                Tree(self.network, [memory]).chances([(prompt, self.answering(a)) for a in answers]).tolist()
            )

    def encode(self, text: str) -> Tokens:
        return self._tokens(as_words(text))

    def asking(self, question: str) -> Tokens:
        return self._tokens(as_words(question) + BRIEFLY + self.closing)

    def answering(self, answer: str) -> Tokens:
        return (*self.encode(f" {answer}"), self.end)

    def _search(self, tree: Tree, prompt: Tokens, offered: Sequence[str]) -> dict[str, float]:
        tails = [self.answering(answer) for answer in offered]
        ended = dict(zip(tails, tree.chances([(prompt, tail) for tail in tails]).tolist(), strict=True))
        waiting: dict[Tokens, float] = {(): 0}
        for _ in range(MOST_TOKENS + 1):
            best = max((ended[tail] for tail in ended if tail != tails[0]), default=-math.inf)
            rivals = [tail for tail in waiting if waiting[tail] > best + RIVAL]
            if not (beams := sorted(rivals, key=waiting.__getitem__)[-BEAMS:]):
                break
            for tail, after in zip(beams, tree.after([prompt + tail for tail in beams]), strict=True):
                chance = waiting.pop(tail)
                if tail and tails[0][: len(tail)] != tail:
                    ended[*tail, self.end] = chance + float(after[self.end])
                for step, token in zip(*(top.tolist() for top in after.topk(BEAMS + 1)), strict=True):
                    if token != self.end and (*tail, token) != tails[0][:-1]:
                        waiting[*tail, token] = chance + step
        chances: dict[str, float] = defaultdict(lambda: -math.inf)
        for rank, tail in enumerate(sorted(ended, key=lambda tail: -ended[tail])):
            answer = normalise(self.chat.processor.decode(tail, skip_special_tokens=True))
            if answer and (tail in tails or rank < BEAMS):
                chances[answer] = float(np.logaddexp(chances[answer], ended[tail]))
        return dict(chances)

    def _tokens(self, text: str) -> Tokens:
        return tuple(self.chat.processor.tokenizer.encode(text, add_special_tokens=False))

    def _switch(self, on: bool) -> None:
        for layer in self.layers:
            layer._disable_adapters = not on  # The public switch also walks every weight.
