"""Decides what to say to one question, by the rules for its kind."""

import re
from dataclasses import replace

from model import sentences
from model.result import Result
from model.study import colour_replies, doses, hazards, medicine, quoting, short
from model.study.asking import Ask
from model.study.labels import NUTRIENT, find_figure, sort_of
from model.study.options import Weigh
from model.study.replies import READ_TWICE, cannot_tell, retake
from model.study.scene import Scene
from model.text import YES_OR_NO, normalise


def answer(ask: Ask, scene: Scene, weigh: Weigh) -> Result:
    if not re.search("[a-z]", ask.text):
        return cannot_tell(sentences.NOT_ENGLISH)
    # A plain cloth that fills the photo looks like a covered lens, and still has a colour.
    if scene.notes.blank and not (
        ask.kind in ("colour", "match") and scene.notes.advice[0].fault == "covered"
    ):
        return cannot_tell(retake(scene))
    # "How many?" is a dose on a medicine, and "How many mg?" is not on a can of soup.
    if scene.is_medicine and ask.kind in ("open", "count", "figure") and medicine.asks_how_much(ask.text):
        ask = replace(ask, kind="dose")
    elif ask.kind == "dose" and not scene.is_medicine and NUTRIENT.search(ask.text) and "dos" not in ask.text:
        ask = replace(ask, kind="figure")
    match ask.kind:
        case "barcode":
            return quoting.barcodes(scene)
        case "dose":
            return doses.dose(ask, scene)
        case "warning":
            return hazards.answer(ask, scene, weigh)
        case "read":
            return quoting.in_paragraphs(_read(ask, scene, weigh), ask, scene)
        case "figure":
            return _figure(ask, scene, weigh)
        case "match":
            return colour_replies.match(scene, weigh)
        case "colour":
            return colour_replies.colour(ask, scene, weigh)
    return short.best_of(weigh(()), ask, scene)


def _figure(ask: Ask, scene: Scene, weigh: Weigh) -> Result:
    found = find_figure(ask.text, scene.lines)
    if found and scene.is_medicine and medicine.may_be_dose(found.text):
        return doses.dose(replace(ask, text="dose"), scene)
    if found and ask.guessed:
        found = replace(found, labelled=False)
    if found and found.labelled and not scene.doubt(*found.lines):
        return short.figure(found, READ_TWICE, scene)
    weighed = weigh([normalise(found.words)] if found else [])
    if found:
        return short.figure(found, weighed.confidence(normalise(found.words)), scene)
    printed = next((option for option in weighed.options if option.answer not in YES_OR_NO), None)
    if printed and short.worth_saying(printed, weighed):
        return short.said(printed, weighed, ask, scene)
    if re.search(r"\bcode", ask.text) and any("QR" in code.format for code in scene.notes.barcodes):
        return quoting.barcodes(scene)
    return short.withheld(
        weighed.best, sentences.cannot_find(sort_of(ask.text).name), retake(scene, sentences.TURN_IT)
    )


def _read(ask: Ask, scene: Scene, weigh: Weigh) -> Result:
    """The text is what is said. Asked what it says, `answer` is its gist, as a person would give it."""
    whole = quoting.read_out(ask, scene)
    if not whole.answer or re.match("read|transcribe", ask.text):
        return whole
    weighed = weigh(())
    best = weighed.best
    # A monitor's own logo can be perfectly clear, and still not be what the screen says.
    beside_the_point = weighed.silence > 0.6
    if (scene.notes.reading.clarity < 0.6 or (beside_the_point and len(whole.answer) < 20)) and not (
        best and short.worth_saying(best, weighed)
    ):
        reason = retake(scene, sentences.HARD_TO_READ)
        some = quoting.headline(scene, 150)
        return short.withheld(best, reason, sentences.reads("some", some) if some else "")
    return replace(whole, answer=best.answer, confidence=best.confidence) if best else whole
