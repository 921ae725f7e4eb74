"""The signs from which the selector judges a question and each candidate answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from model.study import colours
from model.study.asking import Ask
from model.study.figures import has_figure
from model.study.habits import Habits
from model.study.options import grounds, may_be_said
from model.study.proposer import Proposals
from model.study.scene import Scene
from model.text import UNANSWERABLE, YES_OR_NO, normalise

Signs = dict[str, float]
Candidates = Sequence[tuple[str, float]]


@dataclass(frozen=True)
class Evidence:
    question: Signs
    answers: dict[str, Signs]
    """Only those that may be said."""


def offers(ask: Ask, scene: Scene, glanced: Candidates, habits: Habits) -> list[str]:
    """Candidates from outside the vision-language model: the glance's best, the largest print, and
    usual answers that the print spells."""
    largest = sorted(scene.lines, key=lambda line: -line.height)[:2]
    printed = [normalise(line.text) for line in largest if len(line.text) < 32]
    sizes = {
        word: line.height
        for line in sorted(scene.lines, key=lambda line: line.height)
        for word in normalise(line.text).split()
    }
    spelled = {
        answer: sum(sizes[word] for word in words) * math.log(count)
        for answer, count in habits.usual.items()
        if len(answer) > 3 and sizes.keys() >= set(words := answer.split())
    }
    printed += sorted(spelled, key=lambda answer: -spelled[answer])[:4]
    guesses = [answer for answer, _ in glanced[:3] if answer != UNANSWERABLE][:2]
    offered = dict.fromkeys([*guesses, *printed, *(YES_OR_NO if ask.closed else ())])
    return [answer for answer in offered if answer and may_be_said(answer, ask, scene)]


def evidence(ask: Ask, scene: Scene, proposals: Proposals, glanced: Candidates, habits: Habits) -> Evidence:
    """With no `glanced`, the glance's signs say nothing either way."""
    chances = {answer: math.exp(chance) for answer, chance in proposals.chances.items()}
    gives_up = chances.pop(UNANSWERABLE)
    sayable = {answer: chance for answer, chance in chances.items() if may_be_said(answer, ask, scene)}
    plain = {answer: math.exp(proposals.plain_chances[answer]) for answer in sayable}
    glance = dict(glanced)
    reading = scene.notes.reading
    needs_print = ask.kind in ("read", "figure", "dose")
    question = {
        "gives up": _odds(gives_up),
        "best chance": _log(max(sayable.values(), default=0)),
        "best plain chance": _log(max(plain.values(), default=0)),
        "habit of giving up": habits.odds_of_giving_up(ask.text),
        "glance gives up": _odds(glance[UNANSWERABLE]) if UNANSWERABLE in glance else 0,
        "blur": scene.notes.blur,
        "needs print": needs_print,
        "clarity of needed print": needs_print * reading.clarity,
        "cut print": sum(bool(line.cut) for line in reading.lines) / (len(reading.lines) + 1),
        "closed": ask.closed,
        "colour": ask.kind == "colour",
    }
    shares = colours.shares(scene.colours) if ask.kind == "colour" else {}
    printed = set(normalise(" ".join(line.text for line in scene.lines)).split())
    tallest = max((line.height for line in scene.lines), default=1)
    answers = {}
    for answer, chance in sayable.items():
        words, quote = set(answer.split()), grounds(answer, ask, scene)
        named = [colours.family(word) for word in words & colours.NAMES]
        answers[answer] = {
            "chance": _log(chance),
            "bare chance": chance,
            "longer rivals": sum(p for other, p in chances.items() if words < set(other.split())),
            "unusual": answer not in habits.usual,
            "share": chance / (sum(sayable.values()) + 1e-9),
            "best": chance == max(sayable.values()),
            "kin": _log(sum(p for other, p in chances.items() if words & set(other.split()))),
            "plain chance": _log(plain[answer]),
            "plain share": plain[answer] / (sum(plain.values()) + 1e-9),
            "glance": math.sqrt(glance.get(answer, 0)),
            "usual": math.log(1 + habits.usual.get(answer, 0)),
            "words": math.log(len(words)),
            "printed": quote is not None,
            "words printed": len(words & printed) / len(words),
            "size of print": quote.lines[0].height / tallest if quote else 0,
            "print cut": bool(quote and any(line.cut for line in quote.lines)),
            "print whole": bool(
                quote and quote.words == quote.text and all(line.clear for line in quote.lines)
            ),
            "figure": has_figure(answer),
            "yes or no": answer in YES_OR_NO,
            "yes or no margin": chance / (chances.get("yes", 0) + chances.get("no", 0)) - 0.5
            if answer in YES_OR_NO
            else 0,
            "colour seen": min((shares.get(word, 0) for word in named), default=0) ** 0.5,
        }
    return Evidence(question, answers)


def _log(chance: float) -> float:
    return math.log(chance + 1e-3)


def _odds(chance: float) -> float:
    return _log(chance) - _log(1 - chance)
