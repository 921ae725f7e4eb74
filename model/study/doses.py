"""A dose is given whole and sure, or not at all."""

import re

from model import sentences
from model.result import Result
from model.study import medicine
from model.study.asking import Ask
from model.study.figures import has_figure
from model.study.quoting import MOST_CHECKED
from model.study.reading import as_prose
from model.study.replies import READ_TWICE, cannot_tell, reply, retake, why
from model.study.scene import Scene

FOR_WHOM = re.compile(
    r"(?i)\b(adults?|child(ren)?|infants?|(under|over) \d+|do not (take|use|give|exceed))\b"
)


def dose(ask: Ask, scene: Scene) -> Result:
    """With all the print around it, since "on Mondays only" or "per 5 mL" may stand on a line of its own."""
    reading = scene.notes.reading
    wanted = [medicine.REGIMEN, medicine.STRENGTH, medicine.AMOUNT]
    if re.search(r"strength|strong|mg|mcg|gram", ask.text) and not re.search("take|give|dos", ask.text):
        wanted = [medicine.STRENGTH]
    elif "dos" not in ask.text:
        wanted = [medicine.REGIMEN, medicine.APPLIED]
    found = [line for line in reading.lines if any(pattern.search(line.text) for pattern in wanted)]
    if not found:
        return cannot_tell(sentences.cannot_find("a dose"), retake(scene, otherwise=sentences.TURN_IT))
    found += [
        line for line in reading.lines if FOR_WHOM.search(line.text) and "reach" not in line.text.lower()
    ]
    passage = reading.around(
        found, lambda *pair: all(line in found or not medicine.ASIDE.search(line.text) for line in pair), 4
    )
    if reading.unfinished or sum(has_figure(line.text) for line in passage) > MOST_CHECKED:
        return cannot_tell(sentences.DOUBTS["too_much"], sentences.ASK_PHARMACIST)
    if doubt := scene.doubt(*passage):
        return cannot_tell(why(doubt, passage, scene), sentences.ASK_PHARMACIST)
    text = as_prose([line.text for line in passage])
    return reply("sure", text, READ_TWICE, sentences.reads("label", text), sentences.CAUTION)
