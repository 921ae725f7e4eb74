"""Scores the whole pipeline as a person meets it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from model.datasets import read_photo, read_votes
from model.evaluation import Evaluated, percent, score_verdicts
from model.example import Example
from model.manifest import Bundle
from model.pipeline import Pipeline
from model.result import Json, Result
from model.scoring import accuracy
from model.settings import Settings
from model.study.asking import understand
from model.study.notes import Notes
from model.text import UNANSWERABLE, normalise


def evaluate_pipeline(
    settings: Settings, folder: Path, examples: Sequence[Example], answerer: Bundle | None = None
) -> Evaluated:
    votes, pipeline = read_votes(folder), Pipeline(settings)
    if answerer:
        pipeline.glance.serve(answerer)
    results, notes = [], []
    last = None
    for example in tqdm(examples, "Answering", unit=" questions"):
        if example.photo != last:  # VQA asks several questions of each photo.
            last, (look, scene) = example.photo, pipeline.take(read_photo(example.photo, with_picture=True))
        assert scene
        results.append(replace(pipeline.answer(look, scene, example.question), candidates=()))
        notes.append(scene.notes)
    return list(map(as_submitted, results)), results, score(examples, results, notes, votes)


def as_submitted(result: Result) -> str:
    return UNANSWERABLE if result.verdict == "cannot_tell" else normalise(result.answer or "")


def score(
    examples: Sequence[Example], results: Sequence[Result], notes: Sequence[Notes], votes: dict[str, Json]
) -> Json:
    scores: Json = {"questions": len(examples)}
    if not all(example.answers for example in examples):
        return scores
    pairs = list(zip(examples, results, strict=True))
    scores["accuracy"] = percent(
        [accuracy(as_submitted(result), example.answers) for example, result in pairs]
    )
    marks = [(e, accuracy(normalise(result.answer or ""), e.answers)) for e, result in pairs if e.answerable]
    scores["answerable_accuracy"] = percent([mark for _, mark in marks])
    colours = [mark for example, mark in marks if understand(example.question)[0].kind == "colour"]
    scores["colours"] = {"answerable_questions": len(colours), "accuracy": percent(colours)}
    scores["sure_share"] = percent([result.verdict == "sure" for result in results])
    scores |= score_verdicts(examples, results)
    judged = [
        (votes[str(e.id)], found.advice) for e, found in zip(examples, notes, strict=True) if e.id in votes
    ]
    if judged:
        caught = [
            any(each.fault == "blurred" for each in advice) for vote, advice in judged if vote["BLR"] >= 4
        ]
        needless = [bool(advice) for vote, advice in judged if vote["NON"] >= 4]
        scores["advice"] = {
            "blurred_photos": len(caught),
            "blur_caught": percent(caught),
            "flawless_photos": len(needless),
            "advised_though_flawless": percent(needless),
        }
    return scores
