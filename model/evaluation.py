"""Scores an answerer on a split, and writes the challenges' results files."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from model.answerer import Answerer
from model.calibrating import WRONG_WHEN_SURE
from model.example import Example
from model.features import FeatureCache
from model.result import Json, Result
from model.scoring import accuracy, calibration_error, is_right, share
from model.text import normalise

Evaluated = tuple[list[str], list[Result], Json]
"""Each question's answer for the challenge, each one's result, and the scores where the split has answers."""


def evaluate(answerer: Answerer, examples: Sequence[Example], cache: FeatureCache) -> Evaluated:
    tops, chances, results = [], [], []
    for prediction in answerer.predict_all(examples, cache, "Answering"):
        tops.append(prediction.top)
        chances.append(float(prediction.probabilities.max()))
        results.append(prediction.result)
    scores: Json = {"questions": len(examples)}
    if not all(example.answers for example in examples):
        return tops, results, scores

    scores |= score_answers(examples, tops)
    scores["wrong_photo_accuracy"] = _with_wrong_photos(answerer, examples, cache)

    shares = [share(top, e.answers) for e, top in zip(examples, tops, strict=True)]
    scores["candidate_calibration_error"] = round(calibration_error(chances, shares), 4)
    return tops, results, scores | score_verdicts(examples, results)


def score_answers(examples: Sequence[Example], tops: Sequence[str]) -> Json:
    scores: Json = {}
    marks = defaultdict(list)
    for example, top in zip(examples, tops, strict=True):
        marks[example.answer_type].append(accuracy(top, example.answers))
    scores["accuracy"] = percent([mark for kind in marks.values() for mark in kind])
    scores["by_answer_type"] = {kind: percent(marks[kind]) for kind in sorted(marks)}
    scores["answerable_accuracy"] = percent(
        [accuracy(top, e.answers) for e, top in zip(examples, tops, strict=True) if e.answerable]
    )
    return scores


def score_verdicts(examples: Sequence[Example], results: Sequence[Result]) -> Json:
    answered = [
        (r, is_right(normalise(r.answer), e.answers))
        for e, r in zip(examples, results, strict=True)
        if r.answer
    ]
    measured = [(result.confidence, right) for result, right in answered if result.confidence is not None]
    counts = Counter(result.verdict for result in results)
    wrong = Counter(result.verdict for result, right in answered if not right)
    return {
        "calibration_error": round(calibration_error(*np.transpose(measured)), 4) if measured else None,
        "verdicts": {
            "sure": {"count": counts["sure"], "wrong": wrong["sure"]},
            "unsure": {"count": counts["unsure"], "wrong": wrong["unsure"]},
            "cannot_tell": {"count": counts["cannot_tell"]},
        },
    }


def _with_wrong_photos(answerer: Answerer, examples: Sequence[Example], cache: FeatureCache) -> float | None:
    """What the question alone earns: each photo is swapped for the one half the split away."""
    photos = list(dict.fromkeys(example.photo for example in examples))
    half = len(photos) // 2
    other = dict(zip(photos, photos[half:] + photos[:half], strict=True))
    swapped = [replace(example, photo=other[example.photo]) for example in examples if half]
    tops = (prediction.top for prediction in answerer.predict_all(swapped, cache, "Wrong photos"))
    return percent([accuracy(top, example.answers) for example, top in zip(swapped, tops, strict=True)])


def percent(marks: Sequence[float]) -> float | None:
    return round(100 * fmean(marks), 2) if marks else None


def write_results(path: Path, examples: Sequence[Example], answers: Sequence[str]) -> None:
    rows = [
        {"image" if example.id == Path(example.photo).name else "question_id": example.id, "answer": answer}
        for example, answer in zip(examples, answers, strict=True)
    ]
    path.write_text(json.dumps(rows), encoding="utf-8")


def plot_risk(path: Path, examples: Sequence[Example], results: Sequence[Result]) -> None:
    """How many answers are wrong, as ever less confident ones are let through."""
    marked = [
        (result, not is_right(normalise(result.answer), example.answers))
        for example, result in zip(examples, results, strict=True)
        if result.answer
    ]
    ranked = sorted(
        (each for each in marked if each[0].confidence is not None),
        key=lambda each: -(each[0].confidence or 0),
    )
    counts = np.arange(1, len(ranked) + 1)
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(
        100 * counts / len(examples),
        100 * np.cumsum([wrong for _, wrong in ranked]) / counts,
        label="By confidence",
    )
    for label, verdicts, marker in (("Sure", ["sure"], "o"), ("Sure or unsure", ["sure", "unsure"], "s")):
        if said := [wrong for result, wrong in marked if result.verdict in verdicts]:
            axes.plot(100 * len(said) / len(examples), 100 * np.mean(said), marker, label=label)
    axes.axhline(100 * WRONG_WHEN_SURE, color="grey", linestyle=":")
    axes.set(
        xlabel="Coverage: questions answered (%)",
        ylabel="Risk: answers wrong (%)",
        xlim=(0, 100),
        ylim=(0, None),
    )
    axes.legend()
    figure.savefig(path)
