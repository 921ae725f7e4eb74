"""A fuller description, passed on a sentence at a time, less any that claims what was not read."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from model import sentences
from model.study import colours, medicine
from model.study.asking import Ask
from model.study.figures import NUMBER_WORDS, has_figure, locate
from model.study.kinds import ALLERGENS, CROSSING
from model.study.quoting import headline
from model.study.scene import Scene
from model.topics import HAZARD

DESCRIBE = "Describe this photo in detail."
MOST_TOKENS = 100
MOST_SENTENCES = 4
PRINT_CHARACTERS = 80
TOO_BLURRED = 1
"""The log odds of blur past which the model describes things that are not there."""

OF_ALL = re.compile(
    r"^(more|about)|\b(describe|description|this|it|photo|picture|image|see)"
    r"( to me| for me| in \w* ?detail)?$"
)
OF_PRINT = re.compile(r"(?i)\b(reads?|says?|stat(es|ing)|titled|labell?ed|named|words?|dated|priced)\b")
OF_SAFETY = re.compile(
    r"(?i)\b(safe\w*|harmless|fresh|expir\w+|allerg\w+|\w+-free|free (of|from)"
    r"|no (warning|hazard)|clear of|(turned|switched) off)"
)
OF_NUMBERS = re.compile(
    rf"(?i)\b(number|digit|date|price|time|clock|display\w*|show\w*)s?\b.*\b({NUMBER_WORDS})\W*$"
    r"|\ban? (five|ten|twenty|fifty|hundred)\b"
)
OPENING = re.compile(
    r"(?i)^(in (this|the) (image|picture|photo),? (we|i) can see"
    r"|the (image|photo) (shows|depicts|features|displays))"
)


def describe(ask: Ask, scene: Scene) -> Generator[str, None, None]:
    """Nothing, if none of the model's sentences may be said."""
    if scene.notes.blank or scene.notes.blur > TOO_BLURRED:
        return
    request = DESCRIBE if OF_ALL.search(ask.text) else f"{ask.text.capitalize()}. Give details."
    said: list[str] = []
    with closing(scene.reply(request, MOST_TOKENS)) as pieces:
        for sentence in _sentences(pieces):
            sentence = OPENING.sub("I see", sentence)
            if sentence not in said and is_borne_out(sentence, scene):
                said.append(sentence)
                yield sentence
            if len(said) == MOST_SENTENCES:
                break
    if said and (text := headline(scene, PRINT_CHARACTERS)):
        yield sentences.reads("largest", text)
    if said and (flaws := [advice for advice in scene.notes.advice if advice.fault != "framing"]):
        yield flaws[0].message
    elif said and (light := colours.poor_light(scene.colours)):
        yield sentences.LIGHT[light]


def is_borne_out(sentence: str, scene: Scene) -> bool:
    """Figures never are: the reader's own lines follow the description instead."""
    if has_figure(sentence) or OF_NUMBERS.search(sentence) or OF_SAFETY.search(sentence):
        return False
    if any(topic.search(sentence.lower()) for topic in (ALLERGENS, CROSSING, HAZARD, medicine.ASKED)):
        return False
    quotes = re.split(r"[\"\u201c\u201d]", sentence)[1::2]
    names = re.findall(r"(?<=[a-z,] )(?!I\b|TV\b|T-)[A-Z][\w'-]+", sentence)
    if OF_PRINT.search(sentence) and not quotes + names:
        return False
    return all(locate(words, scene.lines) for words in quotes + names)


def _sentences(pieces: Iterable[str]) -> Iterator[str]:
    """The whole ones, without the marks of a list or a heading."""
    rest = ""
    for piece in pieces:
        *whole, rest = re.split(r"(?<=[.!?])\s|(?<=[.!?][\"\u201d])\s|\n", rest + piece)
        yield from filter(None, map(_tidied, whole))
    yield from filter(None, [_tidied(rest)])


def _tidied(sentence: str) -> str:
    plain = re.sub(r"[*#`]", "", sentence).strip(" -")
    return plain if re.search(r"[a-z] .*[.!?][\"\u201d]?$", plain) else ""
