"""Replies that give the print itself: its text, a dose, a warning or a barcode."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from model import sentences
from model.result import Result
from model.study import medicine
from model.study.asking import Ask
from model.study.figures import has_figure
from model.study.reading import Line, Reading, as_prose
from model.study.replies import SCANNED, cannot_tell, reply, retake
from model.study.scene import Scene

LONG = 200  # Characters, which take about fifteen seconds to hear.
MOST_CHECKED = 6
"""Lines given a second reading for one question, at about a second each."""


def quoted(lines: Sequence[Line], scene: Scene) -> str:
    return as_prose(_masked(lines, scene))


def _masked(lines: Sequence[Line], scene: Scene) -> list[str]:
    """The lines as printed, except for any dose that has not been read twice."""
    doses = [line for line in lines if scene.is_medicine and medicine.may_be_dose(line.text)]
    unread = [line for at, line in enumerate(doses) if at >= MOST_CHECKED or scene.doubt(line)]
    return [
        medicine.without_figures(line.text, sentences.UNREAD_DOSE) if line in unread else _marked(line)
        for line in lines
    ]


def in_paragraphs(result: Result, ask: Ask, scene: Scene) -> Result:
    """A long reading also gets its paragraphs, and a summary that keeps its doubts and advice."""
    lines = _wanted(ask, scene) or []
    texts = _masked(lines, scene)
    text = as_prose(texts)
    if len(text) < LONG or not result.spoken or result.verdict == "cannot_tell":
        return result
    starts = [at for at in range(len(lines)) if not at or not lines[at - 1].is_above(lines[at])]
    paragraphs = tuple(as_prose(texts[start:end]) for start, end in pairwise([*starts, None]))
    short = sentences.long_reading(texts[0].rstrip(".,"), len(text.split()), len(paragraphs))
    summary = result.spoken.replace(sentences.reads("all", text), short)
    return replace(result, paragraphs=paragraphs, summary=summary)


def _wanted(ask: Ask, scene: Scene) -> list[Line] | None:
    """From any heading that the question names. None if ingredients are asked for and not in view."""
    lines = scene.notes.reading.legible
    if not (heading := re.search(r"ingredient|direction|instruction", ask.text)):
        return lines
    start = next((at for at, line in enumerate(lines) if heading[0] in line.text.lower()), None)
    return None if start is None and heading[0] == "ingredient" else lines[start:]


def _marked(line: Line) -> str:
    """A cut word sounds cut, but a cut price sounds like a smaller one."""
    at_an_end = re.search(r"^\W*\d|\d\W*$", line.text)
    return f"{line.text} {sentences.CUT_OFF}" if line.cut and at_an_end else line.text


def headline(scene: Scene, characters: int) -> str:
    """The largest print that is made of plain words, which a keyboard's keys and stray marks are not."""
    lines = [line for line in scene.lines if line.score > 0.93 and _is_wordy(line.text)]
    return quoted(Reading(tuple(lines)).largest(characters), scene)


def _is_wordy(text: str) -> bool:
    words = re.findall(r"\b[^\W\d_]{3,}\b", text)
    return sum(map(len, words)) > len(text) / 2 and not re.search(r"[a-z]\d[a-z]", text)


def read_out(ask: Ask, scene: Scene) -> Result:
    reading = scene.notes.reading
    if (lines := _wanted(ask, scene)) is None:
        return cannot_tell(sentences.NOT_SEEN)
    if not lines:
        return barcodes(scene) if scene.notes.barcodes else cannot_tell(retake(scene, sentences.NO_TEXT))
    text = quoted(lines, scene)
    caution = sentences.CAUTION if scene.is_medicine else ""
    missed = reading.has_gaps
    figures = [line for line in lines if has_figure(line.text) or medicine.is_dose(line.text)]
    checkable = scene.proposer and len(figures) <= MOST_CHECKED / 2
    if all(line.clear for line in lines) and not missed and checkable and not scene.doubt(*figures):
        return reply("sure", text, None, sentences.reads("all", text), caution)
    more = sentences.SOME_UNREAD if missed else ""
    turned = sentences.DOUBTS["way_up"] if not any(line.upright for line in lines) else ""
    ending = (more, retake(scene, otherwise=turned), caution)
    return reply("unsure", text, None, sentences.NOT_SURE_OF_WORDS, sentences.reads("all", text), *ending)


def barcodes(scene: Scene) -> Result:
    if not (found := scene.notes.barcodes):
        return cannot_tell(sentences.NO_BARCODE, retake(scene, otherwise=sentences.TURN_IT))
    # A code can hold control characters, which a terminal would obey.
    texts = [" ".join("".join(s if s.isprintable() else " " for s in code.text).split()) for code in found]
    kinds = ["qr" if "QR" in code.format else "barcode" for code in found]
    return reply("sure", texts[0], SCANNED, *map(sentences.reads, kinds, texts))
