"""Decides how far to trust the glance's guess, and what to say."""

import math

from model import sentences
from model.calibration import Calibration, Guess, log_odds
from model.result import Result, Verdict
from model.text import YES_OR_NO
from model.topics import off_limits

WORTH_A_MAYBE = 0.3  # Above it, about half of held-out guesses are right.
BETTER_THAN_A_COIN = 0.6
PHOTO_ODDS = 1.25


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
    return guess.sensible and guess.without_photo < 0.5


def worth_saying(guess: Guess, confidence: float) -> bool:
    if not guess.sensible or guess.unanswerable > guess.probability:
        return False
    if guess.answer not in YES_OR_NO:
        return confidence >= WORTH_A_MAYBE
    # The wording alone settles most of these: "Is there a stain?" gets yes whatever the photo.
    from_the_photo = log_odds(guess.probability) - log_odds(guess.without_photo)
    return confidence >= BETTER_THAN_A_COIN and from_the_photo >= math.log(PHOTO_ODDS)


def judge(guess: Guess, refused: str | None, calibration: Calibration) -> Result:
    if refused:
        return Result("done", None, None, "cannot_tell", sentences.cannot_tell(refused), "glance")
    confidence = calibration.confidence(guess)
    verdict: Verdict
    if not worth_saying(guess, confidence):
        advice = sentences.ASK_OPENLY if guess.answer in YES_OR_NO else sentences.NO_IDEA
        verdict, spoken = "cannot_tell", sentences.cannot_tell(advice)
    elif calibration.sure_from is not None and confidence >= calibration.sure_from and may_be_sure(guess):
        verdict, spoken = "sure", sentences.sure(guess.answer)
    else:
        verdict, spoken = "unsure", sentences.unsure(guess.answer)
    return Result("done", guess.answer, confidence, verdict, spoken, "glance")
