"""Ranks the options that a person gives, and decides what to say of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from model import sentences
from model.result import Result
from model.sense import makes_sense
from model.similarity.matcher import Matcher
from model.text import YES_OR_NO, bare_words, normalise, tokenize
from model.topics import off_limits
from model.vgg import Look

CLEARLY_AHEAD = 2
"""How many times as likely as the next the best must be, to be named."""


def glance_choice(choice: Matcher, look: Look, question: str, options: Sequence[str]) -> Result:
    words, answers = tokenize(question), list(map(normalise, options))
    topics = (
        off_limits([*words, *bare_words(option)], answer)
        for option, answer in zip(options, answers, strict=True)
    )
    if reason := next(filter(None, topics), None):
        return unranked(reason, "glance")
    if not told_apart(answers):
        return unranked(sentences.TOO_ALIKE, "glance")
    if look.fault:
        return unranked(sentences.ADVICE[look.fault], "glance")
    for option, answer in zip(options, answers, strict=True):
        if not choice.vocabulary.knows(answer.split()):
            return unranked(sentences.never_learned(option), "glance")
        # The wording, and not the photo, would settle these.
        if answer in YES_OR_NO or not makes_sense((), answer, True):
            return unranked(sentences.ASK_OPENLY, "glance")
    odds = choice.weigh(look.features, question, options)
    return ranked(options, np.exp(odds - odds.max()), "glance")


def told_apart(answers: Sequence[str]) -> bool:
    """Normalising makes one answer of "-5" and "5", and none of "A"."""
    return all(answers) and len(set(answers)) == len(answers)


def ranked(options: Sequence[str], weights: ArrayLike, source: str) -> Result:
    """Never sure, and with no confidence, as the right answer may not be among them."""
    chances = np.asarray(weights, float) / np.sum(weights)
    order = sorted(zip(options, chances.tolist(), strict=True), key=lambda option: -option[1])
    (best, first), (rival, second) = order[:2]
    if first < CLEARLY_AHEAD * second:
        return replace(unranked(sentences.too_close(best, rival), source), answer=best, options=order)
    return Result("done", best, None, "unsure", sentences.likeliest(best), source, options=order)


def unranked(reason: str, source: str) -> Result:
    return Result("done", None, None, "cannot_tell", sentences.cannot_tell(reason), source)
