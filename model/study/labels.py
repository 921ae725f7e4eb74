"""Finds the figure that a question asks for by its printed label, such as "Best before" or "Total"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from model.study.figures import FRACTION, MONTH, NUMBER, Quote, has_figure
from model.study.reading import Line
from model.topics import any_of

DATE = re.compile(
    rf"""(?ix) \b20\d\d[\ ./-]*({MONTH})[\ ./-]*\d\d?\b
    | (?<![\d.])(\d{{1,2}}(st|nd|rd|th)?[\ ./-]*)?(?<![a-z])({MONTH})(?![a-z])[\ .,/-]*
      \d+(st|nd|rd|th)?((,?\ |[./-])\d+(?![\d:])){{0,2}}
    | \b\d{{1,2}}(st|nd|rd|th)?\ ({MONTH})\b
    | (?<![\d.-])\d{{1,4}}(?P<mark>[./-])\d{{1,2}}(?P=mark)\d{{2,4}}(?![\d-])
    | (?<![\d./-])(\d\d?[./-]20\d\d|20\d\d[./-]\d\d|\d\d/\d\d)(?![\d/-])"""
)
CURRENCY = "[$\u00a3\u20ac]"
PRICE = re.compile(
    rf"-?{CURRENCY} ?{NUMBER}|{NUMBER} ?[\u20ac\u00a2]"
    r"|(?<![\w.,/])-?\d[\d,]*[.,]\d\d(?![\d./]| ?([mk]?[glL]\b|oz|lb|%))"
)
PHONE = re.compile(r"\+?\(?\d[\d ().-]{6,}\d")
TIME = re.compile(r"(?i)\b\d\d?:\d\d(:\d\d)?( ?[ap]\.?m\b)?")
CODE = re.compile(r"(?<![\w-])[\w-]*\d[\w./-]*(?: [\w-]*\d[\w./-]*)*(?<![./-])")
AMOUNT = re.compile(
    rf"(?i)[$\u00a3\u20ac<]?"
    rf"(?:{NUMBER}(?: \d/\d| ?{FRACTION}| ?(?:-|to) ?{NUMBER}|(?: {NUMBER})+)?|{FRACTION})"
    r"(?: ?(?:%|\u00b0[CF]?|(?:fl\.? )?oz\b|[mk]?[gl]\b|mcg\b|lbs?\b|kcal\b|min(?:ute)?s?\b|hours?\b))?"
)
DURATION = re.compile(
    rf"(?i){NUMBER}(?: ?(?:-|to) ?{NUMBER}| ?{FRACTION})? ?(?:sec|min|hour|hr|day|week)[a-z]*"
)


@dataclass(frozen=True)
class Sort:
    """A sort of figure."""

    name: str
    asked: re.Pattern[str]
    printed: re.Pattern[str] | None
    shape: re.Pattern[str]


def _sort(name: str, asked: str, printed: str, shape: re.Pattern[str]) -> Sort:
    # A label is often set hard against its figure, as in "EXP12/27".
    label = re.compile(rf"(?i)(?<![a-z])({printed})(?![a-z])") if printed else None
    return Sort(name, any_of(asked), label, shape)


SORTS = (
    _sort(
        "an expiry date",
        r"expir\w+, (best|use|sell) (by|before), (out of|in) date, go (off|bad)",
        r"exp(ir[a-z]+|y)?|best ?(if used )?(by|before)( end)?|(use|sell|enjoy) ?(by|before)|bbe?"
        r"|(valid|good) (thru|until)",
        DATE,
    ),
    _sort(
        "that date", r"manufactur\w+, made, packed", r"mf[gd]|manufactur\w+|made|pack\w+|pkd|prod\w*", DATE
    ),
    _sort("a due date", r"due date, when\b.*\bdue", r"due( date)?|pay by", DATE),
    _sort("a date", r"date, (what|which) (day|month|year), when", "", DATE),
    _sort("a subtotal", "sub ?total", r"sub[ -]?total", PRICE),
    _sort("the tax", "tax, vat", r"(sales )?tax|vat", PRICE),
    _sort(
        "a total",
        r"total(?! (fat|carb\w*|sugar)), owe, amount due",
        r"(?<!sub[ -])total|(amount|balance) due",
        PRICE,
    ),
    _sort(
        "a price", r"price, cost, how much (is|are|was) (it|this|that|these|they)$", r"price|now|total", PRICE
    ),
    _sort("a phone number", r"(tele)?phone number, 800 number", r"(tele)?phone|tel|call", PHONE),
    _sort("a serial number", "serial", r"serial( n(o|umber))?|s/?n", CODE),
    _sort("a model number", "model", r"model( n(o|umber))?|m/n", CODE),
    _sort("a batch number", "lot, batch", r"lot|batch", CODE),
    _sort("a time", "(what|the) time, clock", "", TIME),
    _sort("a weight", r"weigh\w*, how heavy, ounce", r"net ?(wt|weight)|weight", AMOUNT),
)
NUTRIENT = re.compile(
    r"\b((?:added |saturated |trans )?(?:calorie|sodium|salt|fat|sugar|protein|carb"
    r"|cholesterol|fib|iron|potassium))"
)
BARE = re.compile(
    r"(what|which|when|'s|is|the|this|it|that|on|here|date|time|day|price|of|how|much|cost|does|\s)*"
)
"""A question that would take any figure of its shape."""
BESIDE_A_LABEL = re.compile(
    r"(?i)\b(date|no|number|is|on|at|total|grand|net|our|dietary|per serving)\b|(?<=g )\d+ ?%$"
)
IN_LETTERS = any_of("letter, size, set, turned, code, captcha, password, day, bill, denomination")
FILLER = frozenset(
    """a about amount an and any are at be by can content do does for from give has have here how i in is it
    its long many me much my number numbers of on or per read reading s say says see set show that the there
    these this to was what which will you""".split()
)


def sort_of(question: str) -> Sort:
    """Any other figure is labelled by the question's own words: "sodium", "calories", "PIN"."""
    if sort := next((sort for sort in SORTS if sort.asked.search(question)), None):
        return sort
    if nutrient := NUTRIENT.search(question):
        return _sort("that in the photo", "", f"{nutrient[1]}[a-z]*", AMOUNT)
    words = [word.removesuffix("s") + "s?" for word in re.findall(r"[a-z]+", question) if word not in FILLER]
    words += ["temp"] * ("temperatures?" in words)
    shape = CODE if re.search(r"number|code|pin|password", question) else AMOUNT
    return _sort("that in the photo", "", "|".join(words), DURATION if "how long" in question else shape)


def find_figure(question: str, lines: Sequence[Line]) -> Quote | None:
    """The figure with the label asked for, or else the few of a telling shape.

    It counts as labelled only if nothing else on its line could change its meaning. Where something
    could, as in "Total savings 3.20", the whole line stands in its place."""
    sort = sort_of(question)
    found = [quote for at in range(len(lines)) if (quote := _by_label(sort, lines[at : at + 2]))]
    if plain := [quote for quote in found if quote.labelled]:
        return replace(plain[0], labelled=len({quote.words for quote in plain}) == 1)
    if found:
        return found[0]
    found = [Quote(match[0], (line,)) for line in lines for match in sort.shape.finditer(line.text)]
    found = [quote for quote in found if fits(question, quote, lines)]
    if not 0 < len(found) <= 3:
        return None
    alone = len(found) == 1 and found[0].words == found[0].text
    if sort.shape in (CODE, AMOUNT, DURATION):
        return found[0] if alone and len(lines) == 1 and sort not in SORTS else None
    return (
        replace(found[0], labelled=bool(BARE.fullmatch(question)))
        if alone
        else _whole([*dict.fromkeys(quote.lines[0] for quote in found)])
    )


def fits(question: str, quote: Quote, lines: Sequence[Line]) -> bool:
    """Whether it has the shape asked for, and no label that makes it some other figure."""
    sort = sort_of(question)
    if not has_figure(quote.words):
        return bool(IN_LETTERS.search(question))
    if sort not in SORTS:
        # On a nutrition panel every other line has a figure that would fit.
        return not (asked := NUTRIENT.search(question)) or asked[1] in quote.text.lower()
    if sort.shape is not CODE and not sort.shape.search(quote.text):
        return False
    at = lines.index(quote.lines[0])
    heading = lines[at - 1].text if at and not has_figure(lines[at - 1].text) else ""
    if not sort.printed or sort.printed.search(f"{heading} {quote.text}"):
        return True
    if sort.shape is CODE and (DATE.search(quote.text) or re.search(CURRENCY, quote.text)):
        return False
    rivals = (other.printed for other in SORTS if other.printed and sort.shape in (other.shape, CODE))
    return not any(label.search(f"{heading} {quote.text}") for label in rivals)


def _by_label(sort: Sort, lines: Sequence[Line]) -> Quote | None:
    """The figure that goes with a label on the first line: on that line, or else on the next."""
    if not sort.printed or not sort.printed.search(lines[0].text):
        return None
    for used in (lines[:1], lines[:2]):
        text = " ".join(line.text for line in used)
        if sort.shape.search(sort.printed.sub(" ", text)):
            break
    else:
        return None
    # Another label that has a figure of its own, as in "MFG 01/2026 EXP 03/2028", is no rival.
    for other in SORTS:
        if other.printed and other is not sort and sort in SORTS:
            for label in reversed([*other.printed.finditer(text)]):
                rest = text[label.end() :].lstrip(" :.#")
                if (own := other.shape.match(rest)) and not sort.printed.match(label[0]):
                    text = text[: label.start()] + rest[own.end() :]
    rest = BESIDE_A_LABEL.sub(" ", sort.printed.sub(" ", text))
    if not (figures := [*sort.shape.finditer(rest)]):
        return None
    words = figures[0][0]
    run_together = sort.shape is AMOUNT and re.search(r"\d \d+(?![\d/])", words)
    if len(figures) > 1 or run_together or re.search(r"[^\s.,:;#()*]", rest.replace(words, "", 1)):
        return _whole(used)
    return Quote(words, tuple(used), labelled=True)


def _whole(lines: Sequence[Line]) -> Quote:
    return Quote(Quote("", tuple(lines)).text, tuple(lines))
