"""Fits the study's logistic regressions, each judged on rows that it was not fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from model.calibrating import WRONG_WHEN_SURE
from model.scoring import accuracy, is_right, share
from model.study.asking import Ask
from model.study.habits import Habits, terms, usual_answers
from model.study.options import Weighed, is_measured
from model.study.probe import Probe
from model.study.retake import Blur
from model.study.selector import Selector
from model.study.signs import Evidence, Signs
from model.text import UNANSWERABLE

FOLDS = 5
# The inverse of each fit's pull towards zero, chosen by cross-validation on the VizWiz training split.
FOR_SIGNS, FOR_GIST, FOR_WORDS = 0.3, 0.01, 0.3
FEWEST_SURE = 50
FALSE_BLUR = 0.03
"""The share of flawless photos that may be called blurred."""


@dataclass(frozen=True)
class Row:
    evidence: Evidence
    answers: tuple[str, ...]
    ask: Ask


def fit_probe(inputs: Sequence[Any], shares: Sequence[float], looseness: float) -> Probe:
    """`inputs` are named signs or plain vectors, and `shares` lie between 0 and 1."""
    names = tuple(inputs[0]) if isinstance(inputs[0], Mapping) else ()
    table = np.array([[row[name] for name in names] for row in inputs] if names else inputs, float)
    middle, spread = table.mean(0), table.std(0).clip(min=0.01)
    weights, bias = _regress((table - middle) / spread, shares, looseness)
    weights /= spread
    return Probe(tuple(weights.tolist()), bias - float(weights @ middle), names)


def held_out_odds(inputs: Sequence[Any], shares: Sequence[float], looseness: float) -> NDArray[np.float64]:
    probes = [fit_probe(_others(inputs, fold), _others(shares, fold), looseness) for fold in range(FOLDS)]
    return np.array([probes[at % FOLDS].odds(row) for at, row in enumerate(inputs)])


def fit_selector(rows: Sequence[Row]) -> tuple[Selector, list[Weighed]]:
    """The selector, and how one fitted without it would have weighed each row."""
    folds = [_fit_signs(_others(rows, fold)) for fold in range(FOLDS)]
    held = [folds[at % FOLDS].weigh(row.evidence) for at, row in enumerate(rows)]
    bar = _sure_from(held, rows)
    return replace(_fit_signs(rows), sure_from=bar), [replace(each, sure_from=bar) for each in held]


def fit_blur(
    edges: Sequence[Signs], gists: Sequence[Tensor], votes: Sequence[Mapping[str, int]]
) -> tuple[Blur, list[float]]:
    """The probes, and each photo's odds from probes fitted without it."""
    shares, flawless = [vote["BLR"] / 5 for vote in votes], [vote["NON"] >= 4 for vote in votes]
    vectors = [gist.numpy() for gist in gists]
    by_edges = held_out_odds(edges, shares, 1)
    by_both = (by_edges + held_out_odds(vectors, shares, FOR_GIST)) / 2
    bars = [float(np.quantile(odds[flawless], 1 - FALSE_BLUR)) for odds in (by_both, by_edges)]
    return Blur(fit_probe(edges, shares, 1), fit_probe(vectors, shares, FOR_GIST), *bars), by_both.tolist()


def fit_habits(questions: Sequence[str], answers: Sequence[Sequence[str]]) -> Habits:
    counter = CountVectorizer(analyzer=terms, min_df=min(5, len(questions)))
    weights, _ = _regress(
        counter.fit_transform(questions), [share(UNANSWERABLE, given) for given in answers], FOR_WORDS
    )
    giving_up = dict(zip(counter.get_feature_names_out().tolist(), weights.round(3).tolist(), strict=True))
    return Habits(usual_answers(answers), giving_up)


def _fit_signs(rows: Sequence[Row]) -> Selector:
    questions = [row.evidence.question for row in rows]
    cases = [
        (row.evidence.question | signs, answer, row.answers)
        for row in rows
        for answer, signs in row.evidence.answers.items()
    ]
    signs = [case[0] for case in cases]
    return Selector(
        fit_probe(questions, [accuracy(UNANSWERABLE, row.answers) for row in rows], FOR_SIGNS),
        fit_probe(signs, [accuracy(answer, given) for _, answer, given in cases], FOR_SIGNS),
        fit_probe(signs, [is_right(answer, given) for _, answer, given in cases], FOR_SIGNS),
    )


def _sure_from(held: Sequence[Weighed], rows: Sequence[Row]) -> float | None:
    """The lowest bar above which few enough answers are wrong, both as counted and as predicted."""
    best = [
        (each.options[0], row)
        for each, row in zip(held, rows, strict=True)
        if each.options and is_measured(each.options[0].answer, row.ask)
    ]
    confidence = np.array([option.confidence for option, _ in best], float)
    wrong = np.array([not is_right(option.answer, row.answers) for option, row in best])
    for bar in np.arange(70, 100) / 100:
        sure = confidence >= bar
        # The count alone is a few lucky answers away from a bar that is much too low.
        if (
            sure.sum() >= FEWEST_SURE
            and max(wrong[sure].mean(), 1 - confidence[sure].mean()) <= WRONG_WHEN_SURE
        ):
            return float(bar)
    return None


def _regress(table: Any, shares: Sequence[float], looseness: float) -> tuple[NDArray[np.float64], float]:
    """A share is so much of a yes and the rest a no, which scikit-learn takes as two weighted rows."""
    yes, twice = np.array(shares, float).clip(1e-6, 1 - 1e-6), np.tile(np.arange(len(shares)), 2)
    fitted = LogisticRegression(C=looseness, max_iter=1000)
    fitted.fit(table[twice], np.repeat([1, 0], len(yes)), np.concatenate([yes, 1 - yes]))
    return fitted.coef_[0], float(fitted.intercept_[0])


def _others(rows: Sequence[Any], fold: int) -> list[Any]:
    return [row for at, row in enumerate(rows) if at % FOLDS != fold]
