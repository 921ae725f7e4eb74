"""Decides how far to trust the glance's guess, and what to say."""

from model import sentences
from model.calibration import Calibration, Guess
from model.result import Result, Verdict
from model.topics import off_limits

WORTH_A_MAYBE = 0.3


def refusal(guess: Guess, words: list[str], fault: str | None, understood: bool) -> str | None:
    """Why any answer would be invented, if it would."""
    # The topic comes first, as a better photo would not help with it.
    if reason := off_limits(words, guess.answer):
        return reason
    if fault:
        return sentences.ADVICE[fault]
    return None if understood else sentences.NOT_ENGLISH


def may_be_sure(guess: Guess) -> bool:
    """Grass is green in most photos, but that says nothing of this one, which may show no grass."""
    return guess.without_photo < 0.5


def judge(guess: Guess, refused: str | None, calibration: Calibration) -> Result:
    if refused:
        return Result("done", None, None, "cannot_tell", sentences.cannot_tell(refused), "glance")
    confidence = calibration.confidence(guess)
    if confidence < WORTH_A_MAYBE or guess.unanswerable > guess.probability:
        verdict: Verdict = "cannot_tell"
        spoken = sentences.cannot_tell(sentences.NO_IDEA)
    elif calibration.sure_from is not None and confidence >= calibration.sure_from and may_be_sure(guess):
        verdict, spoken = "sure", sentences.sure(guess.answer)
    else:
        verdict, spoken = "unsure", sentences.unsure(guess.answer)
    return Result("done", guess.answer, confidence, verdict, spoken, "glance")
