"""Guesses a description's next few tokens. Checking four tokens costs little more than writing one,
and a wrong guess is dropped, so each token is still the model's own choice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from model.study.smol.tree import Tokens

Phrases = dict[Tokens, int]
"""The token that usually follows each few."""

CONTEXTS = (3, 2, 1)
GUESSED = 3


def fit_phrases(descriptions: Iterable[Tokens]) -> Phrases:
    """Only what comes in more than one description."""
    counts: dict[Tokens, Counter[int]] = defaultdict(Counter)
    for tokens in descriptions:
        for before, token in sorted(set(_steps(tokens))):
            counts[before][token] += 1
    usual = ((before, *after.most_common(1)[0]) for before, after in counts.items())
    return {before: token for before, token, count in usual if count > 1}


def guess(written: Tokens, phrases: Phrases) -> Tokens:
    """By the longest context that is known, from these words themselves if possible. There are always
    as many, since a runtime is quickest on a shape that it has just seen."""
    own = dict(_steps(written))
    for _ in range(GUESSED):
        found = (each.get(written[-length:]) for length in CONTEXTS for each in (own, phrases))
        written += (next(filter(None, found), 0),)
    return written[-GUESSED:]


def _steps(tokens: Tokens) -> Iterator[tuple[Tokens, int]]:
    return ((tokens[at - n : at], tokens[at]) for n in CONTEXTS for at in range(n, len(tokens)))
