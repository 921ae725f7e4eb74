"""Short answers and their probabilities, from SmolVLM and a small adapter.

The adapter acts only on the question and the answer. The photo and its text go through the plain
model once, before any question, and that work serves every question and every fold of training."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from model.study.smol.reasoner import Reasoner, Sight
from model.study.smol.tree import Memory, Tokens, Tree
from model.text import UNANSWERABLE, normalise

BRIEFLY = "\nGive a very brief answer."
MOST_TOKENS = 12
BEAMS = 8
RIVAL = math.log(0.1)
"""An unfinished answer is followed while it is at least this likely beside the best finished one."""


@dataclass(frozen=True)
class Proposals:
    chances: dict[str, float]
    """The adapted model's log probability of each normalised answer, and of "unanswerable"."""
    plain_chances: dict[str, float]
    """The plain model's, as a second opinion."""


class Proposer:
    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner, self.end = reasoner, reasoner.script.end

    def remember(self, sight: Sight, text: Sequence[str]) -> Memory:
        return self.reasoner.remember(sight, f"Text in the photo: {'; '.join(text).lower() or 'none'}\n")

    @torch.no_grad()
    def propose(self, memory: Memory, question: str, offered: Sequence[str]) -> Proposals:
        """Its own likeliest answers, and its opinion of those that others have offered."""
        prompt = (0, *self.asking(question))
        chances = self._search(self.tree(memory), prompt, [UNANSWERABLE, *offered])
        plain = Tree(self.reasoner.decode, [memory])
        # Left to itself the model writes a short answer as a sentence.
        endings = [(prompt, self.reasoner.encode(f" {answer.capitalize()}.")) for answer in chances]
        plain_chances = dict(zip(chances, plain.chances(endings).tolist(), strict=True))
        return Proposals(chances, plain_chances)

    @torch.no_grad()
    def weigh(self, memory: Memory, question: str, answers: Sequence[str]) -> list[float]:
        """The log probability of each of these answers."""
        prompt = (0, *self.asking(question))
        return self.tree(memory).chances([(prompt, self.answering(answer)) for answer in answers]).tolist()

    def tree(self, *memories: Memory) -> Tree:
        return Tree(self.reasoner.decode, memories, adapted=True)

    def asking(self, question: str) -> Tokens:
        return self.reasoner.request(question + BRIEFLY)

    def answering(self, answer: str) -> Tokens:
        return (*self.reasoner.encode(f" {answer}"), self.end)

    def _search(self, tree: Tree, prompt: Tokens, offered: Sequence[str]) -> dict[str, float]:
        tails = [self.answering(answer) for answer in offered]
        ended = dict(zip(tails, tree.chances([(prompt, tail) for tail in tails]).tolist(), strict=True))
        waiting: dict[Tokens, float] = {(): 0}
        for _ in range(MOST_TOKENS + 1):
            best = max((ended[tail] for tail in ended if tail != tails[0]), default=-math.inf)
            rivals = [tail for tail in waiting if waiting[tail] > best + RIVAL]
            if not (beams := sorted(rivals, key=waiting.__getitem__)[-BEAMS:]):
                break
            for tail, after in zip(beams, tree.after([prompt + tail for tail in beams]).cpu(), strict=True):
                chance = waiting.pop(tail)
                if tail and tails[0][: len(tail)] != tail:
                    ended[*tail, self.end] = chance + float(after[self.end])
                for step, token in zip(*(top.tolist() for top in after.topk(BEAMS + 1)), strict=True):
                    if token != self.end and (*tail, token) != tails[0][:-1]:
                        waiting[*tail, token] = chance + step
        chances: dict[str, float] = defaultdict(lambda: -math.inf)
        for rank, tail in enumerate(sorted(ended, key=lambda tail: -ended[tail])):
            answer = normalise(self.reasoner.tokenizer.decode(tail))
            if answer and (tail in tails or rank < BEAMS):
                chances[answer] = float(np.logaddexp(chances[answer], ended[tail]))
        return dict(chances)
