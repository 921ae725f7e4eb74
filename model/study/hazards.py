"""Allergens, warnings and hazards, of which not seen is never "no"."""

import re

from model import sentences
from model.result import Result
from model.study import short
from model.study.asking import Ask
from model.study.kinds import ALLERGENS, CONTAINS, CROSSING, WARNINGS
from model.study.labels import FILLER
from model.study.options import Weigh
from model.study.quoting import MOST_CHECKED, quoted
from model.study.reading import Line
from model.study.replies import READ_TWICE, cannot_tell, reply
from model.study.scene import Scene
from model.text import YES_OR_NO
from model.topics import any_of

SOURCES = {
    "gluten": "gluten|wheat|barley|rye|spelt|oats?|malt",
    "wheat": "wheat|gluten|spelt|flour",
    "dairy": r"dairy|\w*milk|cream|butter|cheese|whey|casein|lactose|yogh?urt",
    "nut": r"\w*nuts?(?<!donut)(?<!donuts)|almonds?|cashews?|pecans?|pistachios?|macadamias?",
    "peanut": r"peanut\w*|groundnuts?|nuts?|arachis",
    "egg": "eggs?|albumen",
    "soy": "soy|soya|soybeans?",
    "shellfish": "shellfish|crustaceans?|mollus[ck]s?|shrimps?|prawns?|crab|lobster",
    "fish": "fish|anchov(y|ies)|tuna|salmon|cod",
    "pork": "pork|ham|bacon|lard|gelatine?",
    "vegetarian": "vegetarian|vegan|meat|beef|chicken|pork|ham|bacon|fish|anchov(y|ies)|gelatine?",
    "allerg": r"allerg\w+|contains?|traces?",
    "warning": r"warnings?|caution|danger|poison|flammable|toxic|harmful|corrosive"
    r"|hazard\w*|do not|keep (out|away)",
}
SOURCES |= {"milk": SOURCES["dairy"], "lactose": SOURCES["dairy"], "soya": SOURCES["soy"]}
SOURCES |= dict.fromkeys(("celiac", "coeliac"), SOURCES["gluten"])
SOURCES["vegan"] = "|".join(["honey", *(SOURCES[name] for name in ("vegetarian", "dairy", "egg"))])
NOT_NAMES = FILLER | set(
    "contain containing got free made with them product food eat safe im m ve allergic allergy".split()
)


ALARMS = any_of(
    r"mou?ld[y]?, rotten, spoil\w*, on fire, smoke, leak\w*, wet, stair, step, obstacle, raw, on, lit"
)
ASSURANCES = any_of(
    r"safe\w*, ok(ay)?, good, fine, fresh, off, clear, free, no, not, (can|should|may) (i|we)"
)


def answer(ask: Ask, scene: Scene, weigh: Weigh) -> Result:
    return _printed(ask, scene) or _unseen(ask, weigh)


def _printed(ask: Ask, scene: Scene) -> Result | None:
    """What the print says of it, and never a yes or no drawn from that."""
    reading = scene.notes.reading
    names = [pattern for key, pattern in SOURCES.items() if re.search(rf"\b{key}", ask.text)]
    if ALLERGENS.search(ask.text) or CONTAINS.search(ask.text):
        words = (word for word in re.findall(r"[a-z]{3,}", ask.text) if word not in NOT_NAMES)
        names += [word.removesuffix("s") + "s?" for word in words]
    elif WARNINGS.search(ask.text):
        names += [SOURCES["warning"], "side effects?"]
    # A line that is hard to read counts too, as it may be the one that says "may contain".
    found = [
        line for line in reading.lines if names and re.search(rf"(?i)\b({'|'.join(names)})\b", line.text)
    ]
    if not found:
        return None
    passage = reading.around(found, _goes_on, 3)
    text = quoted(passage, scene)
    ending = (sentences.reads("label", text), sentences.SOME_UNREAD * reading.has_gaps, sentences.OTHER_SIDES)
    if reading.has_gaps or len(passage) > MOST_CHECKED or scene.doubt(*passage):
        return reply("unsure", text, None, sentences.NOT_SURE_OF_WORDS, *ending)
    return reply("sure", text, READ_TWICE, *ending)


def _goes_on(line: Line, following: Line) -> bool:
    if re.search(r"(?i)([:,]|\b(not|no|and|or|contains?|from|of))$", line.text):
        return True
    return not (line.text.endswith((".", "!")) or re.match(r"[A-Z][a-z]", following.text))


def _unseen(ask: Ask, weigh: Weigh) -> Result:
    """A hazard that the model thinks it sees is worth a maybe. One that it misses is no all-clear."""
    if CROSSING.search(ask.text) or re.search(r"\b(cross|walk|go|coming|road|street)\b", ask.text):
        return cannot_tell(sentences.NO_CROSSING)
    if (
        ALLERGENS.search(ask.text)
        or CONTAINS.search(ask.text)
        or re.search("label|warning|caution|effect", ask.text)
    ):
        return cannot_tell(sentences.NOT_SEEN)
    if ask.closed and ALARMS.search(ask.text) and not ASSURANCES.search(ask.text):
        weighed = weigh(YES_OR_NO)
        if (best := weighed.best) and best.answer == "yes" and short.worth_saying(best, weighed):
            return reply("unsure", "yes", best.confidence, sentences.unsure("yes"), sentences.HAVE_IT_CHECKED)
    return cannot_tell(sentences.NOT_SEEN_SAFETY)
