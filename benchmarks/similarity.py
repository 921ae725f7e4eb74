"""Times a search of 100,000 photos, and measures what Jeopardy re-ranking adds to the answerers.

python -m benchmarks.similarity [DATA_DIR]

The index's vectors are random, which costs a search the same. Re-ranking needs a data set.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from model.bundle import load_answerer, load_matcher
from model.datasets import read_split
from model.evaluation import percent
from model.example import Example
from model.features import FeatureCache
from model.manifest import read_bundle
from model.networks.dmsm import WIDTH
from model.options import DATA, feature_cache
from model.scoring import accuracy
from model.similarity.evaluation import choices, embedded
from model.similarity.index import Index
from model.similarity.questions import QUESTIONS
from model.training import hold_out

RERANKED = 18
WEIGHTS = (0, 1, 2, 4, 8, 16)


def time_search(cache: FeatureCache, photos: int) -> None:
    vectors = np.random.default_rng(0).standard_normal((photos, WIDTH), np.float32)
    index = Index(
        load_matcher(read_bundle("image-retrieval"), cache.device), list(map(str, range(photos))), vectors
    )
    times = []
    for question in QUESTIONS:
        start = time.perf_counter()
        index.search(question, "red", 10)
        times.append(1000 * (time.perf_counter() - start))
    median, slow = np.percentile(times, [50, 95])
    click.echo(f"A search of {photos:,} photos: {median:.1f} ms, and {slow:.1f} at the 95th percentile")


def shortlists(
    name: str, examples: Sequence[Example], cache: FeatureCache
) -> tuple[NDArray[np.str_], NDArray[np.float64]]:
    """Each question's best few answers, and their log probabilities."""
    if name == "choice":
        matcher = load_matcher(read_bundle(name), cache.device)
        lists, odds = choices(matcher, examples, cache)
        answers, chances = np.array(lists), softmax(odds, 1)
    else:
        answerer = load_answerer(read_bundle(name), cache.digest, cache.device)
        chances = np.stack([each.probabilities for each in answerer.predict_all(examples, cache, name)])
        answers = np.array([answerer.vocabulary.answers])
    best = np.argsort(-chances)[:, :RERANKED]
    return np.take_along_axis(answers, best, 1), np.log(np.take_along_axis(chances, best, 1))


def reranked(name: str, examples: Sequence[Example], cache: FeatureCache) -> list[float | None]:
    """The accuracy at each weight of Jeopardy's relevance."""
    cache.extract(example.photo for example in examples)
    jeopardy = load_matcher(read_bundle("jeopardy"), cache.device)
    answers, scores = shortlists(name, examples, cache)
    supposed = [replace(e, answers=(str(a),)) for e, row in zip(examples, answers, strict=True) for a in row]
    queries, documents = (embedded(jeopardy, side, supposed, cache) for side in jeopardy.network.task)
    relevance = (queries * documents).sum(1).reshape(scores.shape)
    tops = (answers[np.arange(len(answers)), (scores + weight * relevance).argmax(1)] for weight in WEIGHTS)
    return [
        percent([accuracy(str(a), e.answers) for a, e in zip(each, examples, strict=True)]) for each in tops
    ]


@click.command(help=__doc__)
@click.argument("data_dir", type=DATA, required=False)
def main(data_dir: Path | None) -> None:
    cache = feature_cache()
    for photos in (100_000, 1_000_000):
        time_search(cache, photos)
    if data_dir:
        # Jeopardy holds out the fewest training photos, and the others hold those out too.
        parts = {
            "held out": hold_out({"": read_split(data_dir, "train")}, 500)[1][""],
            "val": read_split(data_dir, "val"),
        }
        for name in ("lstm", "choice"):
            for part, examples in parts.items():
                click.echo(f"{name}, {part}, at weights {WEIGHTS}: {reranked(name, examples, cache)}")


if __name__ == "__main__":
    main()
