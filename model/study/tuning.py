"""Trains the adapter to answer as people did: their wording, and their "unanswerable"."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from tqdm import tqdm

from model.study.proposer import MOST_TOKENS, Proposer
from model.study.smol.networks import Decoder
from model.study.smol.tree import Memory, Tokens

BATCH = 4
LEARNING_RATE = 6e-4
ANSWERS = 4


@dataclass(frozen=True)
class Drill:
    memory: Callable[[], Memory]
    question: str
    answers: tuple[str, ...]


def tune(
    proposer: Proposer, decoder: Decoder, drills: Sequence[Drill], epochs: int, seed: int, title: str
) -> dict[str, Tensor]:
    """A new adapter, which is left in the decoder that the proposer runs."""
    torch.manual_seed(seed)
    for name, weight in decoder.adapter.items():
        # It starts as no change. bfloat16 would round small steps away.
        bound = weight.shape[1] ** -0.5 * ("lora_A" in name)
        weight.data = torch.empty_like(weight, dtype=torch.float32).uniform_(-bound, bound)
    weights = [weight.requires_grad_() for weight in decoder.adapter.values()]

    shuffler = random.Random(seed)
    order = [drill for _ in range(epochs) for drill in shuffler.sample(drills, len(drills))]
    steps = math.ceil(len(order) / BATCH)
    optimiser = torch.optim.AdamW(weights, LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 10, 1 - step / steps)
    )
    for start in tqdm(range(0, len(order), BATCH), title, unit=" steps"):
        batch = order[start : start + BATCH]
        tree = proposer.tree(*(drill.memory() for drill in batch))
        endings, shares = [], []
        for root, drill in enumerate(batch):
            for tail, share in _targets(proposer, drill.answers):
                endings.append(((root, *proposer.asking(drill.question)), tail))
                shares.append(share)
        chances = tree.chances(endings)
        optimiser.zero_grad()
        (-chances @ chances.new_tensor(shares) / BATCH).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        schedule.step()

    adapter = {name: weight.detach().cpu() for name, weight in decoder.adapter.items()}
    for weight in decoder.adapter.values():
        weight.grad = None
        weight.requires_grad_(False).data = weight.data.to(decoder.head.weight.dtype)
    return adapter


def _targets(proposer: Proposer, answers: Sequence[str]) -> list[tuple[Tokens, float]]:
    """The commonest short answers, each with the share of people who gave it."""
    counts = Counter(proposer.answering(answer) for answer in answers)
    ranked = sorted(counts, key=lambda tail: (len(tail) > MOST_TOKENS, -counts[tail], len(tail)))
    short = [tail for tail in ranked[:ANSWERS] if len(tail) <= MOST_TOKENS] or ranked[:1]
    return [(tail[:MOST_TOKENS], counts[tail] / len(answers)) for tail in short]
