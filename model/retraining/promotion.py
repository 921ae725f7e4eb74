"""Compares bundles on the same data, and keeps a new one from claiming more than it earns."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from model.answerer import Answerer
from model.bundle import load_as_served, recalibrated
from model.calibrating import WRONG_WHEN_SURE, calibrated
from model.example import Example
from model.features import FeatureCache
from model.manifest import Bundle
from model.result import Json
from model.scoring import is_right
from model.training import evaluated

Sources = Mapping[str, Sequence[Example]]


def compared(bundle: Bundle, sources: Sources, cache: FeatureCache) -> Json:
    """Its scores on each source."""
    model = load_as_served(bundle, cache)
    return {name: evaluated(model, examples, cache)[2] for name, examples in sources.items()}


def headline(scores: Json) -> tuple[str, float]:
    if "accuracy" in scores:
        return "accuracy", scores["accuracy"]
    # Ten is every document of a small set, where any model would get full marks.
    top = "10" if scores["documents"] > 100 else "1"
    return f"recall at {top}", scores["recall_at"][top]


def fit_for_service(bundle: Bundle, sources: Sources, cache: FeatureCache) -> Bundle:
    """The bundle or, if it claims more on this data than it earns, a copy that claims less."""
    model = load_as_served(bundle, cache)
    if isinstance(model, Answerer) and any(_overconfident(model, each, cache) for each in sources.values()):
        return recalibrated(
            bundle, calibrated(model, list(sources.values()), cache, cautious=True).calibration
        )
    return bundle


def _overconfident(answerer: Answerer, examples: Sequence[Example], cache: FeatureCache) -> bool:
    results = (prediction.result for prediction in answerer.predict_all(examples, cache, "Checking"))
    rows = [
        (result.confidence, is_right(result.answer, example.answers), result.verdict)
        for example, result in zip(examples, results, strict=True)
        if result.answer and result.confidence is not None
    ]
    wrong_when_sure = [not right for _, right, verdict in rows if verdict == "sure"]
    luck = 2 * math.sqrt(sum(confidence * (1 - confidence) for confidence, _, _ in rows))
    claimed = sum(confidence - right for confidence, right, _ in rows)
    return claimed > luck or fmean(wrong_when_sure or [0]) > WRONG_WHEN_SURE
