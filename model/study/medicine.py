"""Recognises medicine, and the doses printed on it."""

import re
from collections.abc import Sequence

from model.study.figures import FRACTION, NUMBER, NUMBER_WORDS
from model.study.reading import Line
from model.topics import any_of

_SOME = rf"(?:{NUMBER}|{FRACTION}|\b(?:{NUMBER_WORDS})\b)"
_FORMS = (
    r"tab(let)?|cap(sule|let)?|pill|softgel|lozenge|drop|puff|spray|sachet|dose|(tea|table)?spoon(ful)?|tb?sp"
)
STRENGTH = re.compile(rf"(?i){_SOME} ?(m[c]?g|[\u00b5\u03bc]g|ug|iu|meq|units?|(milli|micro)grams?)\b")
REGIMEN = re.compile(
    rf"""(?ix) \b(take|give|inject|inhale|swallow|chew|dissolve|instil+|exceed
    |dos(e|age)|max(imum)?|more\ than)\b.*{_SOME}
    | {_SOME}.*\b(daily|(a|per|each)\ (day|week)|weekly|nightly|bedtime|at\ night|morning|evening)\b
    | \bevery\ ({_SOME}|other) | \bin\ 24\ ?h | \b(adults?|child(ren)?)\b.*{_SOME}"""
)
AMOUNT = re.compile(rf"(?i){_SOME} ?(ml|{_FORMS})s?\b")
APPLIED = re.compile(rf"(?i){_SOME} ?(drop|puff|spray)s?\b")
_INSTRUCTION = re.compile(
    rf"(?i)\b(take|inject|inhale|chew|instil+)\b[^|]{{0,12}}{_SOME}.{{0,8}}\b({_FORMS}|ml|unit)"
)
ASIDE = re.compile(
    r"""(?ix) \b(exp(ir\w+|y)?|lot|batch|qty|quantity|rx|ndc|refills?|filled|pharmacy|tel|phone|dr|mf[gd]
    |use\ by|drug\ facts|best\ before|discard|store|keep|inactive|ingredients?|street|www)(?![a-z])
    | [$\u00a3\u20ac]"""
)
"""A line on a medicine's label that is not about taking it."""
_ON_LABEL = any_of(
    r"""drug facts, active ingredient, rx, pharmacy, prescri\w+, usp, dos(e|age), by mouth, orally,
    oral (solution|suspension), refills, qty, each (eye|ear|nostril), supplement facts, tablet daily,
    tablets, caplet, capsule, softgel, medicine, medication, pain relie\w+, cough, antihistamine"""
)
_ON_FOOD = re.compile(r"nutrition|calorie|serving size|total fat|protein \d|(^|\| )(sodium|cholesterol) \d")
ASKED = any_of(
    r"""medicine, medicat\w+, meds, drug, pill, tablets, capsule, caplet, prescri\w+, rx, antibiotic,
    insulin, inhaler, (eye|ear) ?drop, pain ?(killer|reliever), aspirin, ibuprofen, paracetamol,
    acetaminophen, tylenol, advil, aleve, benadryl, [dn](ay|y)quil, antihistamine, laxative, warfarin,
    cough (syrup|mixture)"""
)
UNNAMED = re.compile(
    r"((\w+ )?(medicine|medication|pill|tablet|capsule|prescription|inhaler|eye ?drop"
    r"|bottle|box|pack\w*)s? ?)+"
)
"""An answer that says it is medicine without saying which."""


def is_on_label(lines: Sequence[Line]) -> bool:
    text = " | ".join(line.text for line in lines).lower()
    if _INSTRUCTION.search(text) or re.search("(drug|supplement) facts", text):
        return True
    if _ON_FOOD.search(text):
        return False
    return bool(_ON_LABEL.search(text) or ASKED.search(text) or STRENGTH.search(text))


def may_be_dose(text: str) -> bool:
    """On a medicine a dose may be split over lines, so any figure counts that is not plainly another."""
    return is_dose(text) or bool(re.search(rf"\d|{FRACTION}", text) and not ASIDE.search(text))


def asks_how_much(question: str) -> bool:
    """Of a medicine, these ask for its dose, unless they ask to count what is in view."""
    in_view = re.search(r"are there|you see|left|in (my hand|the|this)|is (it|this)$|cost|refill", question)
    return (
        bool(re.search(r"how (many|much|often|long)|how (do|should) i (use|take)", question)) and not in_view
    )


def is_dose(text: str) -> bool:
    """Of a line or an answer about a medicine."""
    return bool(STRENGTH.search(text) or REGIMEN.search(text) or AMOUNT.search(text))


def without_figures(text: str, mark: str) -> str:
    """With everything from its first figure to its last replaced."""
    found = [*re.finditer(rf"(?i){_SOME}", text)]
    return f"{text[: found[0].start()]}{mark} {text[found[-1].end() :].lstrip()}".strip() if found else text
