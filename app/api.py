"""The HTTP API. docs/api.md describes it."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from app.access import client
from app.service import service
from app.uploads import content
from model.limits import CANDIDATES, RECORDING_BYTES, SHOWN_CANDIDATES, checked_answer, checked_question
from model.result import Json, failure
from model.sentences import STOPPED, Refusal
from worker.store import Event, QuestionId

api = Blueprint("api", __name__, url_prefix="/api/v1")
health = Blueprint("health", __name__)

QUESTION_BYTES = 64_000


@api.post("/photos")
def send_photo() -> ResponseReturnValue:
    service().check_room(client())
    if request.mimetype != "multipart/form-data" or "photo" not in request.files:
        raise Refusal("no_photo")
    return service().add_photo(client(), content(request.files["photo"])), 201


@api.get("/photos/<photo>")
def check_photo(photo: str) -> ResponseReturnValue:
    return service().store.describe(photo)


@api.delete("/photos/<photo>")
def delete_photo(photo: str) -> ResponseReturnValue:
    service().store.delete(photo)
    return "", 204


@api.get("/photos/<photo>/picture")
def show_photo(photo: str) -> ResponseReturnValue:
    (picture,) = service().store.known(photo, "picture")
    return Response(picture or abort(404), mimetype="image/jpeg")


@api.get("/photos/<photo>/questions")
def list_questions(photo: str) -> ResponseReturnValue:
    return {"questions": service().store.questions(photo)}


@api.post("/recordings")
def hear_question() -> ResponseReturnValue:
    request.max_content_length = RECORDING_BYTES
    try:
        recording = content(request.files["audio"]) if "audio" in request.files else b""
    except RequestEntityTooLarge:
        raise Refusal("recording_too_long") from None
    return {"text": service().hear(client(), recording)}


@api.post("/photos/<photo>/questions")
def ask(photo: str) -> ResponseReturnValue:
    body = json_body("bad_question")
    # A misspelt field must not pass for an empty question, and be answered as "What is this?".
    if body and body.keys().isdisjoint(("question", "options")):
        raise Refusal("bad_question")
    text = body.get("question")
    return {"id": str(service().ask(photo, "" if text is None else text, body.get("options")))}, 202


@api.post("/photos/<photo>/jeopardy")
def find_questions(photo: str) -> ResponseReturnValue:
    return service().match(
        client(), photo=photo, answer=checked_answer(json_body("bad_answer").get("answer"))
    )


@api.post("/photos/<photo>/vector")
def index_photo(photo: str) -> ResponseReturnValue:
    return service().match(client(), photo=photo)


@api.post("/searches")
def index_search() -> ResponseReturnValue:
    body = json_body("bad_question")
    return service().match(
        client(),
        question=checked_question(body.get("question", "")),
        answer=checked_answer(body.get("answer")),
    )


@api.get("/questions/<question:question>")
def read_result(question: QuestionId) -> ResponseReturnValue:
    top = request.args.get("top", str(SHOWN_CANDIDATES))
    if not re.fullmatch(r"[0-9]{1,4}", top) or not 1 <= int(top) <= CANDIDATES:
        raise Refusal("bad_top")
    return service().store.result(question).as_json(int(top))


@api.delete("/questions/<question:question>")
def stop_question(question: QuestionId) -> ResponseReturnValue:
    service().store.finish(question, failure(STOPPED))
    return "", 204


@api.get("/questions/<question:question>/events")
def follow_question(question: QuestionId) -> ResponseReturnValue:
    store = service().store
    store.text(question)  # Refuses a question that was never asked.
    heard = []
    if last := request.headers.get("Last-Event-ID"):
        past, _ = store.events(question, "0")
        ids = [event.id for event in past]
        heard = ids[: ids.index(last) + 1] if last in ids else []
        if heard == ids and past and past[-1].final:
            return "", 204  # Tells an EventSource to stop reconnecting.
    events = (event for event in service().follow(question) if not (event and event.id in heard))
    service().streams.take(address := client().address)
    response = Response(_framed(events), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(partial(service().streams.give_back, address))
    return response


def json_body(refusal: str) -> Json:
    request.max_content_length = QUESTION_BYTES
    try:
        body = request.get_json(force=True) if request.get_data() else {}
    except RequestEntityTooLarge:
        raise Refusal("question_too_long") from None
    except (BadRequest, RecursionError):
        raise Refusal(refusal) from None
    if not isinstance(body, dict):
        raise Refusal(refusal)
    return body


def _framed(events: Iterable[Event | None]) -> Iterator[str]:
    for event in events:
        if event is None:
            yield ": waiting\n\n"
        else:
            yield (f"id: {event.id}\n" if event.id else "") + f"event: {event.name}\ndata: {event.data}\n\n"


@health.get("/healthz")
def alive() -> ResponseReturnValue:
    return {"status": "alive"}


@health.get("/readyz")
def ready() -> ResponseReturnValue:
    if not service().presence.are_ready():
        raise Refusal("not_ready")
    return {"status": "ready"}
