"""A similarity model as it is before training: the best linear one, or another that exists."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from model.example import Example
from model.features import FeatureCache
from model.lessons import typical_photos
from model.networks.dmsm import TASKS, WIDTH, Dmsm, TextInput, inputs_of
from model.scoring import commonest
from model.similarity.matcher import Matcher
from model.similarity.pairs import Pairs
from model.similarity.spelling import Spelling, trigrams_of
from model.text import tokenize
from model.words import FEWER_WORDS, with_new_words, word_table

TRIGRAMS = 3000
MEANING = {"qa-retrieval": 256, "image-retrieval": 256, "choice": 96, "jeopardy": 96}
"""How much of each word's vector is kept. Only matching text to photos gains from more."""
MOST_ROWS = 50_000
RIDGES = {"photo": 12.0, "question": 6.0, "answer": 6.0}
SIZE = 0.3
"""Of a hidden unit's usual input, which leaves tanh nearly straight."""


def new_matcher(name: str, examples: Sequence[Example], glove: Path | None, cache: FeatureCache) -> Matcher:
    used = _words_used(examples)
    counts: Counter[str] = Counter()
    for word, count in used.items():
        counts.update(dict.fromkeys(trigrams_of(word), count))
    trigrams, seen = zip(*counts.most_common(TRIGRAMS), strict=True)
    rarities = torch.tensor([0, *(math.log(len(examples) / count + 1) for count in seen)])
    words, vectors = word_table(used, glove, cache.device, FEWER_WORDS)
    directions = torch.linalg.svd(vectors, full_matrices=False).Vh[: MEANING[name]]
    # A word that is in one question out of thirty counts half.
    weights = torch.tensor([[1 / (1 + 30 * used[word] / len(examples))] for word in words])
    network = Dmsm(TASKS[name], TextInput(rarities, vectors @ directions.T * weights)).to(cache.device)
    network.photo.fit(typical_photos(examples, cache, False)[0])
    spelling = Spelling(words, ("", *trigrams))
    start_from_correlations(network, Pairs(examples, network.task, spelling, cache))
    return Matcher(network, spelling)


def extended_matcher(parent: Matcher, name: str, examples: Sequence[Example], glove: Path | None) -> Matcher:
    """With the parent's weights, whichever task they were for, and any new words."""
    old, device = parent.network.text, parent.network.gamma.device
    words, meanings = with_new_words(
        parent.vocabulary.words, old.meanings.cpu(), _words_used(examples), glove, device
    )
    network = Dmsm(TASKS[name], TextInput(old.rarities, meanings))
    state = parent.network.state_dict() | {"text.meanings": meanings, "gamma": network.gamma}
    network.load_state_dict(state, strict=False)  # Two of the tasks have no layer for the answer alone.
    return Matcher(network.to(device), replace(parent.vocabulary, words=words))


def _words_used(examples: Sequence[Example]) -> Counter[str]:
    return Counter(word for e in examples for word in (*tokenize(e.question), *commonest(e.answers).split()))


@torch.no_grad()
def start_from_correlations(network: Dmsm, pairs: Pairs) -> None:
    """Sets the towers to the canonical correlations of queries and documents. With little data, that
    keeps many faint directions which gradient descent from a random start never finds."""
    parts = [part for side in network.task for part in inputs_of(side)]
    widths = [network.first[part].get_parameter("weight").shape[1] for part in parts]
    split = sum(widths[: len(inputs_of(network.task.query))])
    device = network.gamma.device
    total, ours = torch.zeros(sum(widths), device=device), torch.zeros(split, sum(widths), device=device)
    theirs = torch.zeros(sum(widths) - split, sum(widths) - split, device=device)
    sample = torch.randperm(len(pairs))[:MOST_ROWS]
    for rows in sample.split(2048):
        plain, mirrored = (_inputs(network, pairs, rows.tolist(), share) for share in (0, 1))
        inputs = (plain + mirrored) / 2
        total += inputs.sum(0)
        ours.addmm_(inputs[:, :split].T, inputs)
        theirs.addmm_(inputs[:, split:].T, inputs[:, split:])
    mean = total / len(sample)
    ours -= torch.outer(total[:split], mean)
    theirs -= torch.outer(total[split:], mean[split:])

    ridges = torch.cat([torch.full([width], RIDGES[part]) for part, width in zip(parts, widths, strict=True)])
    ours.diagonal().add_(ridges[:split].to(device))
    theirs.diagonal().add_(ridges[split:].to(device))
    left, right = torch.linalg.cholesky(ours[:, :split]), torch.linalg.cholesky(theirs)
    solve = torch.linalg.solve_triangular
    whitened = solve(right.T, solve(left, ours[:, split:], upper=False), upper=True, left=False)
    one, strengths, other = torch.svd_lowrank(whitened, WIDTH + 128, niter=6)
    directions = torch.cat([solve(left.T, one, upper=True), solve(right.T, other, upper=True)])
    weights = (directions * strengths.sqrt())[:, :WIDTH] * SIZE * math.sqrt(len(sample))
    # A tiny vocabulary has fewer directions than there are units.
    weights = torch.cat(
        [weights, 0.01 * torch.randn(len(weights), WIDTH - weights.shape[1], device=device)], 1
    )

    for part, weight, centre in zip(parts, weights.split(widths), mean.split(widths), strict=True):
        network.first[part].load_state_dict({"weight": weight.T, "bias": -centre @ weight})
    for layer in network.second:
        nn.init.eye_(layer.get_parameter("weight"))
        nn.init.zeros_(layer.get_parameter("bias"))


def _inputs(network: Dmsm, pairs: Pairs, rows: Sequence[int], mirrored: float) -> Tensor:
    sides = (network.read(pairs.parts(side, rows, mirrored)) for side in network.task)
    return torch.cat([inputs for side in sides for inputs in side.values()], 1)
