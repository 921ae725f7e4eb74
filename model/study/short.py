"""Says the selector's best answer, with the verdict that it has earned."""

import re
from dataclasses import replace

from model import sentences
from model.result import Result
from model.study import colours, quoting
from model.study.asking import Ask
from model.study.figures import Quote, has_figure, upside_down
from model.study.labels import DATE
from model.study.options import Option, Weighed, grounds, is_about_medicine, is_count, is_measured
from model.study.replies import cannot_tell, reply, retake, why
from model.study.scene import Scene
from model.study.view import orders
from model.text import YES_OR_NO
from model.topics import MEDICINE

WORTH_A_MAYBE = 0.2
BETTER_THAN_A_COIN = 0.5


def best_of(weighed: Weighed, ask: Ask, scene: Scene) -> Result:
    best = weighed.best
    if not best or not worth_saying(best, weighed):
        return _nothing_certain(best, ask, scene)
    return said(best, weighed, ask, scene)


def worth_saying(option: Option, weighed: Weighed) -> bool:
    least = BETTER_THAN_A_COIN if option.answer in YES_OR_NO else WORTH_A_MAYBE
    return option.confidence is None or (option.worth > weighed.silence and option.confidence >= least)


def _may_be_sure(option: Option, weighed: Weighed, ask: Ask, scene: Scene) -> bool:
    if option.confidence is None or weighed.sure_from is None or option.confidence < weighed.sure_from:
        return False
    if not is_measured(option.answer, ask) or ask.guessed or scene.notes.blank or orders(scene.notes.reading):
        return False  # None of these was among the questions on which the bar was measured.
    if MEDICINE.search(ask.text) or is_about_medicine(option.answer, ask, scene):
        quote = grounds(option.answer, ask, scene)
        return quote is not None and not ask.closed and all(line.clear for line in quote.lines)
    return True


def said(option: Option, weighed: Weighed, ask: Ask, scene: Scene) -> Result:
    sure = _may_be_sure(option, weighed, ask, scene)
    quote = grounds(option.answer, ask, scene)
    caution = sentences.CAUTION if is_about_medicine(option.answer, ask, scene) else ""
    if quote and (has_figure(quote.words) or ask.kind == "figure"):
        # Beside words that are not the label asked for, it may well be some other figure.
        sure = sure and (ask.kind != "figure" or quote.text == quote.words)
        return figure(replace(quote, labelled=sure), option.confidence, scene, caution)
    words = _as_spoken(quote.words) if quote else option.answer
    if not quote and not is_count(words, ask):
        words = _with_and(words)
    if sure:
        return reply("sure", option.answer, option.confidence, sentences.sure(words), caution)
    return reply("unsure", option.answer, option.confidence, sentences.unsure(words), caution)


def figure(quote: Quote, confidence: float | None, scene: Scene, caution: str = "") -> Result:
    """A printed figure, with its line."""
    doubt = scene.doubt(*quote.lines) if quote.labelled or not quote.lines[0].upright else None
    line = sentences.reads("line", quote.text) if quote.text != quote.words else ""
    if quote.labelled and not doubt:
        return reply("sure", quote.words, confidence, sentences.sure(quote.words), line, caution)
    doubt = doubt or ("not_whole" if any(line.cut for line in quote.lines) else None)
    reason = why(doubt, quote.lines, scene) if doubt and doubt != "unmeasured" else ""
    if doubt == "way_up" and (turned := upside_down(quote.words)):
        reason = f"{sentences.or_upside_down(turned)} {reason}"
    guess = sentences.unsure(quote.words)
    wordy = re.search(r"[A-Za-z]{3}.* |\d.* [A-Za-z]{2}", quote.words) and not DATE.fullmatch(quote.words)
    if wordy and not line:  # A whole line is quoted, not guessed.
        guess, line = sentences.NOT_SURE, sentences.reads("line", quote.text)
    return reply("unsure", quote.words, confidence, guess, line, reason, caution)


def _nothing_certain(best: Option | None, ask: Ask, scene: Scene) -> Result:
    """Large, clear print often tells the person what the models could not."""
    text = quoting.headline(scene, 50) if ask.kind == "open" else ""
    largest = sentences.reads("largest", text) if text else ""
    if not text and ask.kind == "open" and scene.notes.barcodes:
        largest = quoting.barcodes(scene).spoken or ""
    if is_about_medicine("", ask, scene):
        if text:
            return withheld(best, largest, retake(scene), sentences.CAUTION)
        return withheld(best, sentences.NO_NAME, retake(scene))
    tiny = sum(not line.legible and line.height < 16 for line in scene.notes.reading.lines) > 2
    return withheld(best, retake(scene, sentences.MOVE_CLOSER if tiny else sentences.ANOTHER_PHOTO), largest)


def withheld(best: Option | None, *reasons: str) -> Result:
    return (
        cannot_tell(*reasons, answer=best.answer, confidence=best.confidence)
        if best
        else cannot_tell(*reasons)
    )


def _as_spoken(printed: str) -> str:
    """Some screen readers spell out words in capitals."""
    return re.sub(r"\b[A-Z']{4,}\b", lambda word: word[0].capitalize(), printed)


def _with_and(answer: str) -> str:
    """Scoring drops punctuation, and "red white blue" needs it back."""
    *others, last = words = answer.split()
    listed = others and colours.NAMES.issuperset(words) and answer not in ("navy blue", "olive green")
    return f"{', '.join(others)} and {last}" if listed else answer
