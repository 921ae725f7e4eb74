"""The one tokenizer for questions and the one normaliser for answers."""

import re
import unicodedata
from functools import lru_cache

from model.importing import without

with without("scipy", "sklearn"):
    from nltk.tokenize import NLTKWordTokenizer

UNANSWERABLE = "unanswerable"
YES_OR_NO = ("yes", "no")

_TOKENIZER = NLTKWordTokenizer()
_APOSTROPHES = str.maketrans("\N{RIGHT SINGLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}", "''")
_COURTESIES = (
    (r"\b(please|thank you( (very|so) much)?|thanks( a lot| so much| in advance| again)?|cheers)( |$)", ""),
    (r"\b((good)?bye|i( really| would| 'd)? appreciate (it|this|your help)|for (your|the) help)$", ""),
    (r"^((hi|hello|hey)( there| guys)?( |$)|(ok|okay|alright|so|um|uh|yes|yeah|and|also)( |$))+", ""),
    (r"^((good (morning|afternoon|evening)|excuse me|(i 'm )?sorry)( |$))+", ""),
    (r"^i( was| am| 'm)?( just)? wonder(ing|ed)?( if you (can|could))? ", ""),
    (
        r"^(can|could|would|will) (you|someone|somebody|anyone|anybody)( possibly| kindly| just)? "
        r"(?=tell|read|describe|identify|give|say|let|help|check|find|explain)",
        "",
    ),
    (r"^(tell( me)?|let me know|help me( find( out)?)?|do you (know|have any idea)|check)( |$)", ""),
    (r"^i( 'd| would)?( just)? ((like|want|wanted|need) to|wan na) know ", ""),
    (r"^(if|whether) (this|that|it|there) (is|'s) ", r"is \2 "),
    (r"^(if|whether) (these|those|they|there) are ", r"are \2 "),
    (r"^what (this|that|it) is$", r"what is \1"),
    (r"\bcolour", "color"),
)

_PUNCTUATION = ';/[]"{}()=+\\_-><@`,?!'
_NUMBERS = {"none": "0"} | {
    word: str(value)
    for value, word in enumerate("zero one two three four five six seven eight nine ten".split())
}
# Those whose spelling without the apostrophe is no other word, as in the official metric.
_STEMS = {
    "n't": "ai are ca could did does do had has have is might must need ought sha should was were wo would",
    "'ve": "could might must not should they we what where who would you",
    "'d": "he how it someone something there they where who you",
    "'ll": "how it somebody someone something they what who why you",
    "'re": "there they what why you",
    "'s": "he how somebody someone that there what when where who why",
}
_CONTRACTIONS = {
    word.replace("'", ""): word
    for word in ["ma'am", "o'clock", "'twas", "y'all"]
    + [stem + ending for ending, stems in _STEMS.items() for stem in stems.split()]
}


def tokenize(question: str) -> list[str]:
    return bare_words(question) or ["what", "is", "this"]


def bare_words(question: str) -> list[str]:
    """The lower-case words of the question itself, with no punctuation, which speech lacks, and
    no courtesies, which make "can you tell me what this is" look like a yes or no question."""
    plain = unicodedata.normalize("NFKC", question).translate(_APOSTROPHES).lower()
    # nltk parts only the last full stop from its word.
    tokens = _TOKENIZER.tokenize(re.sub(r"(?<!\d)\.|\.(?!\d)|/", " ", plain))
    words = " ".join(token for token in tokens if any(character.isalnum() for character in token))
    for courtesy, plain in _COURTESIES:
        words = re.sub(courtesy, plain, words).strip()
    return words.split()


@lru_cache(maxsize=50_000)
def normalise(answer: str) -> str:
    """The answer as the official VQA metric compares it."""
    text = " ".join(answer.translate(_APOSTROPHES).lower().split())
    thousands = re.search(r"\d,\d", text)
    stripped = text
    for mark in _PUNCTUATION:
        if mark in text:
            joins = thousands or f"{mark} " in text or f" {mark}" in text
            stripped = stripped.replace(mark, "" if joins else " ")
    words = (_NUMBERS.get(word, word) for word in re.sub(r"\.(?!\d)", "", stripped).split())
    return " ".join(_CONTRACTIONS.get(word, word) for word in words if word not in ("a", "an", "the"))


def forget_texts() -> None:
    """Empties the cache, which holds answers and print from photos."""
    normalise.cache_clear()
