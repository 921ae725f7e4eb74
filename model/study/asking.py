"""Turns what was said into questions that each stand alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from model.sense import OPEN_WORDS
from model.study.kinds import ALLERGENS, OPENERS, YES_OR_NO, Kind, is_closed, kind_of
from model.text import bare_words

REMEMBERED = 5
WHAT_IS_THIS = "what is this"

STARTS = rf"what|what's|which|who|where|when|how|read|describe|tell me|{OPENERS}"
# Speech comes without punctuation, so "and what…" and "…this what…" part questions too.
PARTS = re.compile(
    rf"""(?ix) [?!;]+ | (?<!\b[dm]r)(?<!\bmrs)(?<!\bst)\.+(?=\s|$)
    | ,?\s+(?:and|also)(?:\ also|\ if\ so)?,?\s+(?=(?:{STARTS})\b)
    | ,\s*(?=(?:what|which|how)\b) | (?<=\bis\ this)\s+(?=(?:what|how)\b)
    | (?:,|(?<=\bis\ this))\s*(?=(?:is|are|does|do)\ (?:it|they|there)\b)"""
)
# "Can you see it?" and "Is that clear?" are about the asking, and another part says what is wanted.
ASIDE = re.compile(r"(can|could|do) you (see|help|hear)( me| it| this| that)?$|are you able to|if (so|not)$")
REMARK = re.compile(r"(i|then|just|it|that|this|there|you|because|but)\b|(what|which|how|how many)$")
ELLIPSIS = re.compile(r"(?:(?:what|how) about |(?=(?:the|for|on|in) ))(.*)")
SUBJECT = re.compile(
    r"\b(the|my|his|her|this|that|these|those) ((?!(?:is|are|say|says|on|in|of|color|have|has)\b)[\w']+ ?)+"
)
OPPOSITES = {"left": "right", "top": "bottom", "front": "back", "first": "second", "bigger": "smaller"}
OPPOSITES |= {other: one for one, other in OPPOSITES.items()}


@dataclass(frozen=True)
class Turn:
    question: str
    answer: str | None
    """As far as the person was told it."""


@dataclass(frozen=True)
class Ask:
    text: str
    """In lower case, without courtesies."""
    kind: Kind
    guessed: bool = False
    """Its meaning was pieced together from an earlier question."""

    @property
    def closed(self) -> bool:
        return is_closed(self.text)

    @property
    def prompt(self) -> str:
        return f"{self.text.capitalize()}?"


def understand(question: str, earlier: Sequence[Turn] = ()) -> list[Ask]:
    last: Turn | None = None
    for turn in earlier[-REMEMBERED:]:
        last = Turn(_asks(turn.question, last)[-1].text, turn.answer)
    return _asks(question, last)


def _asks(question: str, last: Turn | None) -> list[Ask]:
    parts = list(dict.fromkeys(filter(None, map(_plain, PARTS.split(question))))) or [WHAT_IS_THIS]
    asking = [each for part in parts if _asks_something(part) for each in _both(part)]
    # False starts, and remarks that merely hold a "what".
    asking = [part for part in asking if not any(other.startswith(f"{part} ") for other in asking)]
    asking = [part for part in asking if not REMARK.match(part)] or asking[:1]
    if last and len(parts) == 1:
        continues = bool(re.match(r"(?i)\W*and\b", question)) and not asking
        if completed := _completed(parts[0], last, continues):
            kind = kind_of(completed)
            if kind == "open" and kind_of(last.question) in ("figure", "dose"):
                kind = "figure"
            return [
                Ask(
                    completed,
                    kind,
                    guessed=kind == "open"
                    or "other" in completed
                    or not completed.startswith("what is the "),
                )
            ]
    if len(asking) < 2:
        # What is said around a question, such as "I have a nut allergy", bears on it.
        text = ". ".join(parts) if not asking else asking[0]
        kind = kind_of(text)
        if kind == "open" and kind_of(whole := ". ".join(parts)) == "warning":
            text, kind = whole, "warning"
        elif kind == "open" and asking and _is_vague(text) and kind_of(whole := ". ".join(parts)) == "figure":
            text, kind = whole, "figure"
        return [Ask(_with_subject(text, last) if kind in ("open", "colour") else text, kind)]
    return [Ask(text, kind_of(text)) for text in asking]


def _both(part: str) -> list[str]:
    """Two figures asked for at once: "What is the price and the date?"."""
    both = re.fullmatch(r"(what(?:'s| is| are)) (the .+?) and (the .+)", part)
    halves = [f"{both[1]} {half}" for half in both.groups()[1:]] if both else []
    return halves if any(kind_of(half) != "open" for half in halves) else [part]


def _plain(part: str) -> str:
    return re.sub(r" (?='|n't)", "", " ".join(bare_words(part)))


def _asks_something(part: str) -> bool:
    opens = not OPEN_WORDS.isdisjoint(re.findall(r"[a-z]+", part))
    orders = re.match(r"(read|give|find|say|the|color)\b", part) and kind_of(part) != "open"
    return bool(opens or orders or YES_OR_NO.match(part)) and not (
        ASIDE.match(part) and kind_of(part) == "open"
    )


def _is_vague(text: str) -> bool:
    return bool(re.fullmatch(r"what(?: is|'s) it", text))


def _completed(part: str, last: Turn, continues: bool) -> str | None:
    """The last question, asked again of what "and the other one?" or "what about the lid?" names."""
    ellipsis = ELLIPSIS.fullmatch(part)
    if not (ellipsis or continues):
        return None
    new = ellipsis[1] if ellipsis else part
    before = kind_of(last.question)
    of_contents = before == "warning" or "ingredient" in last.question
    if (of_contents and kind_of(new) == "open") or ALLERGENS.fullmatch(new):
        return f"does it contain {new}"
    if kind_of(new) not in ("open", before):
        return f"what is {new}" if new.startswith("the ") else None
    if before == "figure" and not re.search(r"\bother\b|^(for|on|in) ", new):
        return f"what is the {new.removeprefix('the ')}"
    subjects = [*SUBJECT.finditer(last.question)]
    if re.search(r"\bother\b", new):
        words = [OPPOSITES.get(word, word) for word in last.question.split()]
        if words != last.question.split():
            return " ".join(words)
        if subjects:
            new = re.sub(r"\bone$", subjects[-1][0].split()[-1], new)
    if kind_of(new) == before != "open":
        return f"what is {new}"
    if new.startswith(("for ", "on ", "in ")) and not re.search(rf"\b{new.split()[0]} the", last.question):
        return f"{last.question} {new}"
    new = re.sub(r"^(for|on|in) ", "", new)
    if old := subjects[-1] if subjects else re.search(r"\b(this|that|it|these|they)\b", last.question):
        return f"{last.question[: old.start()]}{new} {last.question[old.end() :]}".strip()
    return f"{last.question} {new}"


def _with_subject(text: str, last: Turn | None) -> str:
    """Names what "it" is, if the last question picked one thing out of the photo."""
    subjects = [*SUBJECT.finditer(last.question)] if last else []
    if not last or not subjects or _is_vague(text) or kind_of(last.question) not in ("open", "colour"):
        return text
    if re.search(r"\b(photo|picture|image)", subjects[-1][0]):
        return text
    subject = subjects[-1][0].strip()
    if re.match(
        r"(what|who)(?: is| are|'s)\b.*\b(on|in|under|behind|beside|next to|holding)\b", last.question
    ):
        if not last.answer:
            return text
        subject = f"the {last.answer}"
    text = re.sub(r"\b(its|their)\b", f"{subject}'s".replace("\\", ""), text, count=1)
    return re.sub(r"\b(it|they|them)\b(?!')", subject.replace("\\", ""), text, count=1)
