"""A person's mark on an answer, and their gift of its photo."""

import hashlib
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, current_app
from flask.typing import ResponseReturnValue
from PIL import Image

from app.access import owner
from app.api import json_body
from app.service import service
from model.limits import ANSWER_CHARACTERS, checked_answer
from model.photo import as_picture, pixels_from
from model.problem import Problem
from model.result import Result
from model.retraining.donations import Donations
from model.sentences import Refusal
from worker.store import QuestionId

feedback = Blueprint("feedback", __name__, url_prefix="/api/v1")


@feedback.post("/questions/<question:question>/feedback")
def mark_answer(question: QuestionId) -> ResponseReturnValue:
    body, store = json_body("bad_feedback"), service().store
    right, donate = body.get("right"), body.get("donate", False)
    if not isinstance(right, bool) or not isinstance(donate, bool):
        raise Refusal("bad_feedback")
    # A client that names the receipt can withdraw even if the reply is lost. Ours is the same on each try.
    receipt = body.get("receipt") or hashlib.sha256(f"{owner()} {question}".encode()).hexdigest()[:32]
    if not isinstance(receipt, str) or not re.fullmatch("[0-9a-f]{32}", receipt):
        raise Refusal("bad_feedback")
    correction = "" if body.get("correction") in (None, "") else checked_answer(body["correction"])
    result = store.result(question)
    if result.state != "done" or not result.verdict:
        raise Refusal("nothing_to_mark")
    with _donations() as donations:
        if store.mark(question, {"right": right, "correction": correction}):
            donations.count_mark(result.verdict, right)
        if not donate:
            return {"donation": None}
        answer = correction or (_as_answer(result, question.photo) if right else "")
        donations.add(receipt, store.text(question), result.spoken or "", answer, _picture(question.photo))
    return {"donation": receipt}


@feedback.delete("/donations/<receipt>")
def withdraw(receipt: str) -> ResponseReturnValue:
    with _donations() as donations:
        if not donations.remove(receipt):
            raise Refusal("donation_gone")
    return "", 204


def _as_answer(result: Result, photo: str) -> str:
    if result.verdict == "cannot_tell":
        # Its `answer` was never said, and Seesay also declines questions that a person could answer.
        return "unanswerable" if service().store.describe(photo)["advice"] else ""
    return result.answer if result.answer and len(result.answer) <= ANSWER_CHARACTERS else ""


def _picture(photo: str) -> bytes:
    picture, pixels = service().store.known(photo, "picture", "pixels")
    if not pixels:
        raise Refusal("photo_gone")
    return picture or as_picture(Image.fromarray(pixels_from(pixels)))


@contextmanager
def _donations() -> Iterator[Donations]:
    try:
        yield Donations(service().settings)
    except (sqlite3.Error, OSError, Problem) as error:
        current_app.logger.error("The donations in SEESAY_HOME cannot be changed: %s", error)
        raise Refusal("not_stored") from error
