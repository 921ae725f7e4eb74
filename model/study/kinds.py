"""Tells what kind of question was asked, since each kind has its own rules of honesty."""

import re
from typing import Literal

from model.sense import OPEN_WORDS
from model.topics import HAZARD, any_of

Kind = Literal["barcode", "dose", "warning", "match", "colour", "figure", "read", "describe", "count", "open"]

UNITS = any_of(
    r"""calorie, kcal, carb\w*, (milli|kilo|micro)?gram, mg, mcg, g, kg, ounce, oz, ml, (milli)?lit(re|er),
    lb, pound, serving, minute, hour, second, day, degree, mile, inch(es)?, volt, watt, percent, dollar,
    cent, euro, unit, refill, point, (tea|table)spoon, cups of (water|milk|oil|flour)"""
)
ALLERGENS = any_of(
    r"""allerg\w+, gluten, lactose, dairy, (pea|wal|hazel|tree )?nut, almond, cashew, shellfish, sesame,
    soya?, celery, mustard, lupin, sul(ph|f)ite, gelatine?, vegan, vegetarian, halal, kosher, latex,
    penicillin, co?eliac, shrimp, prawn, crab, pecan, pistachio"""
)
WARNINGS = any_of(
    r"""allerg\w+, warning, caution, hazard\w*, danger\w*, side effect, (un)?safe(ly)?(?! is),
    (what|which) nuts are in, (what|which)\b.*\b(can|may) (i|we) (eat|drink)"""
)
_NO_INGREDIENT = r"(?!an? |any(thing|one|body)|some(thing|one)|(any )?(text|writing|word))"
CONTAINS = any_of(
    rf"""contain(ing)?, free (of|from), \w+ free, made (with|from), in the ingredient,
    (have|has|got|there|any) (any )?(wheat|egg|milk|pork|meat|fish|alcohol|caffeine|sugar|salt|aspirin),
    (have|has|got|there) {_NO_INGREDIENT}(\w+ )+in (it|this|these|them)$"""
)
CROSSING = any_of(r"(traffic|stop|pedestrian|walk|crossing) ?(light|signal)")
NAMING = re.compile(
    r"(is|are) (this|it|that|these) (a |an )?((\w*nut|almond|soya?) (butter|oil|sauce|milk)|mustard|celery)$"
)
DOSE = any_of(
    r"""dos(e|age|ing), overdose, strength, \d*mg, mcg, milligram, microgram,
    (how (many|much|often)|when)\b.*\b(swallow|inject|give|(i|we|you|he|she|they|to|child|adult)s? take),
    how (do|should) (i|you) take (this|these|it|them),
    (can|should|may|do) i take (\d+|one|two|three|half|another),
    how many (pill|tablet|capsule|drop|puff|teaspoon|time)s?\b.*\b(day|daily|night|once|time|hour),
    how strong"""
)
FIGURE = any_of(
    r"""number(?!s? of (?!(this|that|the|my)\b)), digit, date, expir\w+, (best|use|sell) (by|before),
    (what|which) (day|month|year), when (is|was|does|did|will), (what|the) time(?! of), price(?! tag),
    cost, how (much(?! is (left|in))|long|heavy|fast|hot|cold), how many\b.*\b(should|can|may) (?!you),
    total, amount, tax, balance, worth, denomination, (what|which) (\w+ )?(bill|banknote),
    (dollar|euro|pound) (bill|note), \w*code, serial, password, (the|my|what) pin, (what|which) letters,
    captcha, temperature, temp, (set|turned) (to|at), percent\w*, score, size, weigh\w*,
    (the|its?|this|that|my|meter) reading, blood (pressure|sugar), (sodium|sugar|fat) content,
    (thermo\w+|scale|meter|timer|clock|watch) (say|read|show)"""
)
BARCODE = any_of("bar ?code, qr( code)?, upc, ean, isbn")
MATCH = any_of(
    r"""(?<!of )(?<!a )match(es|ing)?, same (color|shade), (go|goes|good|well) together, (go|goes) with,
    different color, a pair$"""
)
COLOUR = re.compile(r"\b(what|which)\b.*\bcolors?\b|^(describe |give me )?(the )?colors?\b")
READ = re.compile(
    r"""(?x) (^|\b(you|can|to|or|just)\ )(read|transcribe)\b(?!\ (me\ )?the\ (name|title|brand|flavor|author))
    | \bwhat\b.*\b(says?|saying|written|printed)\b(?!\ (about|for|next|under|above|after))
    | \bwhat('s|\ is|\ are)?(\ the)?\ (text|words|writing|\w*\ ?(instructions|directions|ingredients))\b
    | ^(the\ )?(text|\w*\ ?(instructions|directions|ingredients))$"""
)
DESCRIBE = any_of(r"describe, description, (more|in|full) detail, detailed, ^more( about)?, ^about (this|it)")
OPENERS = "is|are|was|were|am|do|does|did|has|have|can|could|should|would|will|may"
YES_OR_NO = re.compile(rf"^({OPENERS}|isn't|aren't|doesn't|if|whether|any)\b")


def is_closed(text: str) -> bool:
    """Whether yes or no answers it. "Can you see what this is?" and "Is it tea or coffee?" want more."""
    words = re.findall(r"[a-z]+", text)
    return (
        bool(YES_OR_NO.match(text))
        and OPEN_WORDS.isdisjoint(words)
        and ("or" not in words or text.endswith(" or not"))
    )


def kind_of(text: str) -> Kind:
    """The strictest kind comes first."""
    opened = not OPEN_WORDS.isdisjoint(re.findall(r"[a-z]+", text))
    counts = re.search(r"\b(how many|number of(?! (this|that|the|my)\b)|count)\b(.*)", text)
    tests: dict[Kind, object] = {
        "barcode": BARCODE.search(text),
        "dose": DOSE.search(text),
        "warning": WARNINGS.search(text)
        or CROSSING.search(text)
        or (
            not opened
            and not NAMING.match(text)
            and (ALLERGENS.search(text) or CONTAINS.search(text) or _is_hazard(text))
        ),
        "match": MATCH.search(text) and not re.match(r"(what|which|how)\b", text),
        "colour": COLOUR.search(text),
        "figure": FIGURE.search(text)
        or (counts and UNITS.search(counts[3]))
        or (not opened and _has_figure(text)),
        "read": READ.search(text),
        "describe": DESCRIBE.search(text),
        "count": counts,
    }
    return next((kind for kind, found in tests.items() if found), "open")


def _is_hazard(text: str) -> bool:
    return bool(HAZARD.search(text) and YES_OR_NO.match(text))


def _has_figure(text: str) -> bool:
    """A yes to "Is this a 20?" says the figure as surely as "20" does."""
    numbers = r"\d|\b(a|an|say|says) (one|five|ten|twenty|fifty|hundred)\b"
    return bool(YES_OR_NO.match(text) and re.search(numbers, text) and not re.match(r"(is|are) there", text))
