"""The limits on what a person may send, the same for every interface."""

from model.sentences import DEFAULT_QUESTION, Refusal

UPLOAD_BYTES = 60_000_000
JPEG_PIXELS = 220_000_000
OTHER_PIXELS = 110_000_000  # Only JPEG can be shrunk while it is decoded.
RECORDING_BYTES = 4_000_000
RECORDING_SECONDS = 30  # All that Whisper hears at once.
QUESTION_CHARACTERS = 1000
ANSWER_CHARACTERS = 100
OPTIONS = 20
CANDIDATES = 1000
SHOWN_CANDIDATES = 5


def checked_question(question: object) -> str:
    """The question as it will be answered, or a Refusal."""
    if not isinstance(question, str):
        raise Refusal("bad_question")
    if len(question) > QUESTION_CHARACTERS:
        raise Refusal("question_too_long")
    return _storable(question) or DEFAULT_QUESTION


def checked_answer(answer: object) -> str:
    if not isinstance(answer, str) or len(answer) > ANSWER_CHARACTERS or not any(map(str.isalnum, answer)):
        raise Refusal("bad_answer")
    return _storable(answer)


def checked_options(options: object) -> list[str]:
    """None, or two or more that differ."""
    if options in (None, []):
        return []
    if not isinstance(options, list) or len(options) > OPTIONS:
        raise Refusal("bad_options")
    different: dict[str, str] = {}
    for option in map(checked_answer, options):
        different.setdefault(" ".join(option.casefold().split()), option)
    if len(different) < 2:
        raise Refusal("bad_options")
    return list(different.values())


def _storable(text: str) -> str:
    """JSON can carry half of a surrogate pair."""
    return text.encode(errors="replace").decode().strip()
