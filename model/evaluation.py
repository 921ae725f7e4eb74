"""Scores an answerer on a split, and writes the challenges' results files."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from model.answerer import Answerer
from model.datasets import Example
from model.features import FeatureCache
from model.result import Json
from model.scoring import accuracy, calibration_error, is_right, share


def evaluate(answerer: Answerer, examples: Sequence[Example], cache: FeatureCache) -> tuple[list[str], Json]:
    """Each question's top candidate, and the scores where the split has answers."""
    tops, chances, results = [], [], []
    for prediction in answerer.predict_all(examples, cache, "Answering"):
        tops.append(prediction.top)
        chances.append(float(prediction.probabilities.max()))
        results.append(prediction.result)
    scores: Json = {"questions": len(examples)}
    if not all(example.answers for example in examples):
        return tops, scores

    marks = defaultdict(list)
    for example, top in zip(examples, tops, strict=True):
        marks[example.answer_type].append(accuracy(top, example.answers))
    scores["accuracy"] = _percent([mark for kind in marks.values() for mark in kind])
    scores["by_answer_type"] = {kind: _percent(marks[kind]) for kind in sorted(marks)}
    scores["answerable_accuracy"] = _percent(
        [accuracy(top, e.answers) for e, top in zip(examples, tops, strict=True) if e.answerable]
    )
    scores["wrong_photo_accuracy"] = _with_wrong_photos(answerer, examples, cache)

    shares = [share(top, e.answers) for e, top in zip(examples, tops, strict=True)]
    scores["candidate_calibration_error"] = round(calibration_error(chances, shares), 4)
    answered = [
        (r, is_right(r.answer, e.answers)) for e, r in zip(examples, results, strict=True) if r.answer
    ]
    scores["calibration_error"] = None
    if answered:
        claimed, right = zip(*((result.confidence, right) for result, right in answered), strict=True)
        scores["calibration_error"] = round(calibration_error(claimed, right), 4)
    counts = Counter(result.verdict for result in results)
    wrong = Counter(result.verdict for result, right in answered if not right)
    scores["verdicts"] = {
        "sure": {"count": counts["sure"], "wrong": wrong["sure"]},
        "unsure": {"count": counts["unsure"], "wrong": wrong["unsure"]},
        "cannot_tell": {"count": counts["cannot_tell"]},
    }
    return tops, scores


def _with_wrong_photos(answerer: Answerer, examples: Sequence[Example], cache: FeatureCache) -> float | None:
    """What the question alone earns: each photo is swapped for the one half the split away."""
    photos = list(dict.fromkeys(example.photo for example in examples))
    half = len(photos) // 2
    other = dict(zip(photos, photos[half:] + photos[:half], strict=True))
    swapped = [replace(example, photo=other[example.photo]) for example in examples if half]
    tops = (prediction.top for prediction in answerer.predict_all(swapped, cache, "Wrong photos"))
    return _percent([accuracy(top, example.answers) for example, top in zip(swapped, tops, strict=True)])


def _percent(marks: Sequence[float]) -> float | None:
    return round(100 * fmean(marks), 2) if marks else None


def write_results(path: Path, examples: Sequence[Example], answers: Sequence[str]) -> None:
    rows = [
        {"image" if example.id == Path(example.photo).name else "question_id": example.id, "answer": answer}
        for example, answer in zip(examples, answers, strict=True)
    ]
    path.write_text(json.dumps(rows), encoding="utf-8")
