"""Short answers, and which of them may be said at all."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from model.study import medicine
from model.study.asking import Ask
from model.study.figures import Quote, has_figure, locate, support
from model.study.kinds import UNITS
from model.study.labels import fits
from model.study.scene import Scene
from model.text import YES_OR_NO

NO_ANSWER = re.compile(
    r"\b(unanswer\w*|unsuitable|unreadable|unknown|unclear|unsure|blurry|blurred|illegible|cant|can't|cannot"
    r"|don't know|not (sure|clear|visible|possible)|no idea|sorry|too (far|close|dark))\b"
)
IN_SIGHT = re.compile(r"(do|can) you( guys)? see|(is|are) there|did i get")


@dataclass(frozen=True)
class Option:
    answer: str
    confidence: float | None
    worth: float
    """The marks that it is expected to earn."""


@dataclass(frozen=True)
class Weighed:
    options: tuple[Option, ...]
    """Best first."""
    silence: float
    """The marks that "I can't tell" is expected to earn."""
    sure_from: float | None

    @property
    def best(self) -> Option | None:
        return self.options[0] if self.options else None

    def confidence(self, answer: str) -> float | None:
        return next((option.confidence for option in self.options if option.answer == answer), None)


Weigh = Callable[[Sequence[str]], Weighed]
"""Runs the models, with any further candidates that they should consider."""


def is_measured(answer: str, ask: Ask) -> bool:
    """Whether the bar for sure applies. Of the most confident yeses and noes, three in ten are wrong."""
    return ask.kind in ("open", "colour", "count", "figure") and answer not in YES_OR_NO


def is_count(answer: str, ask: Ask) -> bool:
    """Things are counted, not read: "3" for how many, or "2 dogs"."""
    few = re.fullmatch(r"([2-9]|10) [a-z ]+s", answer) and not UNITS.search(answer)
    return bool((ask.kind == "count" and answer.isdigit()) or (few and ask.kind != "figure"))


def grounds(answer: str, ask: Ask, scene: Scene) -> Quote | None:
    """Where the answer is printed."""
    if answer in YES_OR_NO or is_count(answer, ask):
        return None
    return support(answer, scene.lines) if has_figure(answer) else locate(answer, scene.lines)


def is_about_medicine(answer: str, ask: Ask, scene: Scene) -> bool:
    if ask.kind in ("colour", "count", "match"):
        return False
    return bool(medicine.ASKED.search(f"{ask.text} {answer}") or scene.is_medicine)


def may_be_said(answer: str, ask: Ask, scene: Scene) -> bool:
    if NO_ANSWER.search(answer):
        return False
    if answer in YES_OR_NO:
        if ask.kind == "figure":  # Whether it can be seen is no claim about what it is.
            return ask.closed and bool(IN_SIGHT.match(ask.text)) and not has_figure(ask.text)
        return ask.closed and ask.kind != "dose" and not is_about_medicine(answer, ask, scene)
    about_medicine = is_about_medicine(answer, ask, scene)
    if about_medicine and medicine.is_dose(answer):
        return False
    if is_count(answer, ask):
        return True
    quote = grounds(answer, ask, scene)
    if quote and scene.is_medicine and has_figure(answer) and medicine.may_be_dose(quote.text):
        return False
    if ask.kind == "figure":
        return quote is not None and fits(ask.text, quote, scene.lines)
    if about_medicine:
        printed = " ".join(line.text for line in scene.lines).lower()
        unread = " ".join(word for word in answer.split() if word not in printed)
        if unread and not medicine.UNNAMED.fullmatch(unread):
            return False
    return quote is not None or not has_figure(answer)
