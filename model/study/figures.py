"""Printed figures: what counts as one, and whether an answer's figures stand in the photo."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from model.study.kinds import UNITS
from model.study.reading import Line, as_prose
from model.text import normalise

NUMBER = r"(?:(?<![\w.])[-.])?\d+(?:[.,:/]\d+)*"
FRACTION = "[\u00bc-\u00be\u2150-\u215e]"
NUMBER_WORDS = (
    r"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|half|once|twice"
)
MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?"
)
SIGNS = {"$": "dollar cent", "\u00a3": "pound", "\u20ac": "euro", "%": "percent", "\u00b0": "degree"}

_MEASURE = re.compile(rf"{UNITS.pattern}|\b({MONTH}|{NUMBER_WORDS}|am|pm)\b")
_SPELLED = re.compile(
    rf"\b({NUMBER_WORDS})[ -]({UNITS.pattern}|o'?clock|{NUMBER_WORDS})|\b(?!may\b)({MONTH})\b"
    r"|\b\w+(teen|ty)[ -](first|second|third|\w+th)\b"
)


@dataclass(frozen=True)
class Quote:
    words: str
    """What answers the question, as printed."""
    lines: tuple[Line, ...]
    labelled: bool = False
    """The print itself says that this is the figure asked for."""

    @property
    def text(self) -> str:
        return as_prose([line.text for line in self.lines])


def has_figure(text: str) -> bool:
    """In digits, or spelled out as a measure or a month."""
    return bool(re.search(rf"\d|{FRACTION}", text) or _SPELLED.search(text.lower()))


def substance(text: str) -> list[str]:
    """What two readings of a line must share: its numbers, the letters joined to them, and its measures."""
    plain = unicodedata.normalize("NFKC", re.sub(FRACTION, r" \g<0>", text)).replace("\u2044", "/").lower()
    return [
        piece[0]
        for piece in re.finditer(rf"{NUMBER}|[^\W\d_]+|[$\u00a3\u20ac]", plain)
        if not piece[0].isalpha()
        or _MEASURE.fullmatch(piece[0])
        or re.search(r"\d", plain[max(piece.start() - 1, 0) : piece.end() + 1])
    ]


def locate(answer: str, lines: Sequence[Line]) -> Quote | None:
    """The whole printed words that spell the answer. They are what is said, so that a model's
    "25" for a printed "2.5" comes out as printed, and its "5" for "2.5" does not come out at all."""
    wanted = _letters(answer)
    for first in range(len(lines)):
        words = [(word, line) for line in lines[first : first + 3] for word in _words(line.text)]
        for start in range(len(_words(lines[first].text))):
            spelled = ""
            for end, (word, _) in enumerate(words[start:], start + 1):
                spelled += _letters(word)
                if not spelled or not wanted.startswith(spelled):
                    break
                if spelled == wanted:
                    span = words[start:end]
                    printed = " ".join(word for word, _ in span).strip(",;:()").rstrip(".!?")
                    return Quote(printed, tuple(dict.fromkeys(line for _, line in span)))
    return None


def support(answer: str, lines: Sequence[Line]) -> Quote | None:
    """The line that bears out an answer's figures, even if its other words are the model's own."""
    if quote := locate(answer, lines):
        return quote
    claimed = substance(answer)
    for line in lines:
        implied = " ".join(words for sign, words in SIGNS.items() if sign in line.text).split()
        printed = substance(line.text)
        needed = [piece for piece in claimed if piece.removesuffix("s") not in implied]
        runs = (printed[start : start + len(needed)] for start in range(len(printed)))
        if needed and needed in runs:
            return Quote(answer, (line,))
    return None


def upside_down(figure: str) -> str | None:
    """The other number that it would be."""
    turned = figure[::-1].translate(str.maketrans("69", "96"))
    return turned if re.fullmatch("[125689][0125689]*", turned) and turned != figure else None


def _words(text: str) -> list[str]:
    """A fraction stays with its whole number, and a label's colon ends a word."""
    return re.findall(rf"\d+ (?:\d/\d|{FRACTION})\S*|[^\s\d:]+:|\S+", text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", normalise(unicodedata.normalize("NFKC", text)))
