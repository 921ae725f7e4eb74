"""Scores the similarity models as their paper does."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax
from scipy.stats import hypergeom
from tqdm import tqdm

from model.calibrating import fit_temperature
from model.evaluation import Evaluated, percent, score_answers
from model.example import Example
from model.features import FeatureCache, View
from model.result import Json
from model.scoring import accuracy, calibration_error, commonest, is_right
from model.similarity.lists import built_lists
from model.similarity.matcher import BATCH, Matcher, Vectors
from model.similarity.spelling import words_of
from model.text import normalise

RECALL_AT = (1, 10, 100, 200, 1000, 2000)


def evaluate_matcher(matcher: Matcher, examples: Sequence[Example], cache: FeatureCache) -> Evaluated:
    """Only `choice` gives answers, and none gives verdicts."""
    if matcher.network.task.document != ("answer",):
        return [], [], _recall(matcher, answered(examples), cache)
    lists, odds = choices(matcher, examples, cache)
    tops = [listed[int(each.argmax())] for listed, each in zip(lists, odds, strict=True)]
    official = all(example.choices for example in examples)
    scores: Json = {
        "questions": len(examples),
        "lists": "official" if official else "built by Seesay, seeded",
    }
    scores["reranked_by_jeopardy"] = bool(matcher.reranker)
    if all(example.answers for example in examples):
        scores |= score_answers(examples, list(map(normalise, tops)))
        chances = [float(softmax(each).max()) for each in odds]
        right = [is_right(normalise(top), e.answers) for top, e in zip(tops, examples, strict=True)]
        scores["calibration_error"] = round(calibration_error(chances, right), 4)
        marks = zip(examples, lists, strict=True)
        scores["chance"] = percent(
            [fmean(accuracy(normalise(a), e.answers) for a in each) for e, each in marks]
        )
    return tops, [], scores


def calibrate_choice(matcher: Matcher, examples: Sequence[Example], cache: FeatureCache) -> None:
    """Sets gamma so that the best option's chance is how often it is right. Retrieval only ranks."""
    if matcher.network.task.document == ("answer",):
        lists, odds = choices(matcher, examples, cache)
        tops = (listed[int(each.argmax())] for listed, each in zip(lists, odds, strict=True))
        right = [float(is_right(top, example.answers)) for top, example in zip(tops, examples, strict=True)]
        matcher.network.gamma /= fit_temperature(torch.from_numpy(np.stack(odds)), torch.tensor(right))


def answered(examples: Sequence[Example]) -> list[Example]:
    """As in the paper, an answer that is empty once normalised makes no pair."""
    return [example for example in examples if commonest(example.answers)]


def choices(
    matcher: Matcher, examples: Sequence[Example], cache: FeatureCache
) -> tuple[list[tuple[str, ...]], list[NDArray[np.float64]]]:
    """Each question's list, and the log odds of each answer on it."""
    lists = [example.choices for example in examples]
    if not all(lists):
        lists = list(built_lists(examples))
    asked = zip(tqdm(examples, "Choosing", unit=" questions", delay=2, leave=False), lists, strict=True)
    return lists, [
        matcher.weigh(cache.features([View(e.photo)])[0], e.question, listed) for e, listed in asked
    ]


def embedded(
    matcher: Matcher, side: Sequence[str], examples: Sequence[Example], cache: FeatureCache
) -> Vectors:
    def column(part: str, batch: Sequence[Example]) -> NDArray[np.float16] | list[str]:
        return (
            cache.features(View(e.photo) for e in batch)
            if part == "photo"
            else [_text(part, e) for e in batch]
        )

    batches = (examples[start : start + BATCH] for start in range(0, len(examples), BATCH))
    return np.concatenate(
        [matcher.embed(**{part: column(part, batch) for part in side}) for batch in batches]
    )


def _text(part: str, example: Example) -> str:
    return example.question if part == "question" else commonest(example.answers)


def _recall(matcher: Matcher, examples: Sequence[Example], cache: FeatureCache) -> Json:
    """Photos are ranked once each, and text once for each question. Only a query's own document is a
    hit, except that any question in the same words is. Other ties count against the model."""
    task = matcher.network.task
    keys = [
        tuple(e.photo if part == "photo" else tuple(words_of(part, _text(part, e))) for part in task.document)
        for e in examples
    ]
    different = dict(zip(keys, examples, strict=True))
    places = {key: place for place, key in enumerate(different)}
    own = np.array([places[key] for key in keys])
    copies = np.ones(len(places), int) if "photo" in task.document else np.bincount(own)
    documents = embedded(matcher, task.document, list(different.values()), cache)
    queries = embedded(matcher, task.query, examples, cache)

    ahead = []
    for start in range(0, len(own), 256):
        relevance, mine = queries[start : start + 256] @ documents.T, own[start : start + 256]
        as_good = relevance >= np.take_along_axis(relevance, mine[:, None], 1)
        ahead.append(as_good.astype(np.float32) @ copies.astype(np.float32) - copies[mine])
    ranks, hits = np.concatenate(ahead), copies[own]
    if "answer" in task.document:
        ranks, hits = ranks + _earlier_copies(own), np.ones_like(own)
    total = int(copies.sum())
    return {
        "questions": len(examples),
        "documents": total,
        "recall_at": {str(k): percent((ranks < k).tolist()) for k in RECALL_AT},
        "chance_at": {str(k): _chance(total, hits, min(k, total)) for k in RECALL_AT},
    }


def _earlier_copies(own: NDArray[np.int_]) -> list[int]:
    seen: Counter[int] = Counter()
    earlier = []
    for document in own.tolist():
        earlier.append(seen[document])
        seen[document] += 1
    return earlier


def _chance(total: int, hits: NDArray[np.int_], drawn: int) -> float | None:
    counts, kinds = np.unique(hits, return_inverse=True)
    return percent(hypergeom.sf(0, total, counts, drawn)[kinds].tolist())
