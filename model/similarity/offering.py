"""Questions for a photo: those worth asking, and those that an answer answers."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from model.similarity.matcher import Matcher, Vectors, best_first
from model.similarity.questions import QUESTIONS, SUGGESTIONS
from model.vgg import Look

SUGGESTED = 3

_SIGNS = [(question, *sign.split("?")) for question, signs in SUGGESTIONS.items() for sign in signs]


def suggestions(qa_retrieval: Matcher, look: Look) -> list[str]:
    if look.fault:
        return []
    relevance = _signs(qa_retrieval) @ qa_retrieval.embed(photo=look.features[None])[0]
    return list(dict.fromkeys(_SIGNS[row][0] for row in np.argsort(-relevance)))[:SUGGESTED]


def questions_for(
    jeopardy: Matcher, look: Look, answer: str, top: int, among: Sequence[str] = QUESTIONS
) -> list[str]:
    if look.fault:
        return []
    relevance = (
        _questions(jeopardy, tuple(among)) @ jeopardy.embed(photo=look.features[None], answer=[answer])[0]
    )
    return [among[row] for row in best_first(relevance, top)]


@lru_cache(1)
def _signs(matcher: Matcher) -> Vectors:
    _, questions, answers = zip(*_SIGNS, strict=True)
    return matcher.embed(question=questions, answer=answers)


@lru_cache(1)
def _questions(matcher: Matcher, questions: tuple[str, ...]) -> Vectors:
    return matcher.embed(question=questions)
