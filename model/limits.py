"""The limits on what a person may send, the same for every interface."""

from model.sentences import DEFAULT_QUESTION, Refusal

UPLOAD_BYTES = 60_000_000
JPEG_PIXELS = 220_000_000
OTHER_PIXELS = 110_000_000  # Only JPEG can be shrunk while it is decoded.
RECORDING_BYTES = 4_000_000
RECORDING_SECONDS = 30  # All that Whisper hears at once.
QUESTION_CHARACTERS = 1000
CANDIDATES = 1000
SHOWN_CANDIDATES = 5


def checked_question(question: object) -> str:
    """The question as it will be answered, or a Refusal."""
    if not isinstance(question, str):
        raise Refusal("bad_question")
    if len(question) > QUESTION_CHARACTERS:
        raise Refusal("question_too_long")
    # JSON can carry half of a surrogate pair, which cannot be stored.
    return question.encode(errors="replace").decode().strip() or DEFAULT_QUESTION
