"""Ranks the person's own options by what the study sees and reads."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from model import sentences
from model.result import Result
from model.similarity.choosing import ranked, told_apart, unranked
from model.study import medicine
from model.study.asking import Ask
from model.study.figures import has_figure
from model.study.kinds import ALLERGENS, CROSSING
from model.study.options import grounds, is_about_medicine, is_count, may_be_said
from model.study.replies import retake
from model.study.scene import Scene
from model.text import normalise
from model.topics import HAZARD, MEDICINE

FAR_FETCHED = 1e-4
"""If the model gives the options less than this between them, it sees something else."""


def choose(ask: Ask, options: Sequence[str], scene: Scene, glanced: Result) -> Result:
    assert scene.proposer
    answers = list(map(normalise, options))
    said = " ".join([ask.text, *answers])
    risky = any(topic.search(said) for topic in (HAZARD, ALLERGENS, CROSSING))
    if (
        risky
        or ask.kind in ("dose", "warning")
        or (scene.is_medicine and any(map(medicine.is_dose, answers)))
    ):
        return unranked(sentences.NO_CHOOSING, "study")
    if not told_apart(answers):
        return unranked(sentences.TOO_ALIKE, "study")
    if scene.notes.blank:
        return unranked(retake(scene), "study")

    chances = scene.proposer.weigh(scene.memory, ask.prompt, answers)
    if sum(map(math.exp, chances)) < FAR_FETCHED:
        return unranked(f"{sentences.NONE_OF_THOSE} {retake(scene, sentences.ANOTHER_PHOTO)}", "study")
    theirs = dict(glanced.options)
    weights = [
        math.exp(chance) * theirs.get(option, 1) ** 0.5
        for option, chance in zip(options, chances, strict=True)
    ]
    result = ranked(options, weights, "study")

    best = normalise(result.answer or "")
    quote, typed = grounds(best, ask, scene), " ".join((result.answer or "").lower().split())
    # Normalising finds "vitamin A" in "Vitamin D", and "-5" in "5".
    if quote and typed != best and not re.search(rf"(?<!\w){re.escape(typed)}(?!\w)", quote.text.lower()):
        quote = None
    about_medicine = bool(MEDICINE.search(said)) or any(
        is_about_medicine(answer, ask, scene) for answer in answers
    )
    must_be_read = about_medicine or any(has_figure(each) and not is_count(each, ask) for each in answers)
    if not may_be_said(best, ask, scene) or (must_be_read and not quote):
        return unranked(f"{sentences.NONE_READ} {retake(scene, sentences.TURN_IT)}", "study")
    line = sentences.reads("line", quote.text) if quote else ""
    return replace(
        result, spoken=" ".join(filter(None, [result.spoken, line, sentences.CAUTION * about_medicine]))
    )
