"""The page. With JavaScript it talks to the API; without, its form comes here."""

from contextlib import suppress

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.access import client, owner
from app.service import service
from app.uploads import content
from model import limits
from model.result import Result
from model.sentences import PAGE, REFUSALS, Refusal
from worker.store import QuestionId

pages = Blueprint("pages", __name__)

SENTENCES = PAGE | {
    code: REFUSALS[code]
    for code in ("no_photo", "file_too_large", "no_answer", "photo_gone", "silence", "bad_options")
}


@pages.get("/")
def start() -> ResponseReturnValue:
    owner()  # Sets the cookie now, so that two quick uploads cannot each get their own.
    return render_page()


@pages.get("/kept")
def find_photos() -> ResponseReturnValue:
    owner()
    return render_template("kept.html", sentences=SENTENCES, limits=limits)


@pages.post("/share")  # Reached only where no service worker has taken the shared photo.
@pages.post("/")
def ask() -> ResponseReturnValue:
    g.question = request.form.get("question", "")
    files = [file for name in ("taken", "chosen") if (file := request.files.get(name))]
    if len(files) > 1:
        raise Refusal("two_photos")
    store, kept = service().store, request.form.get("photo", "")
    if files:
        # Even if the new one is refused, the next question must not be answered about the old.
        with suppress(Refusal):
            store.use(kept, owner())
            store.delete(kept)
        g.photo = service().add_photo(client(), content(files[0]))["id"]
    elif kept:
        store.use(kept, owner())
        g.photo = kept
    else:
        raise Refusal("no_photo")
    return redirect(url_for(".hear_answer", question=service().ask(g.photo, g.question)), 303)


@pages.get("/answers/<question:question>")
def hear_answer(question: QuestionId) -> ResponseReturnValue:
    store = service().store
    asked = store.text(question)
    # Waiting here spares a screen reader a page that reloads itself.
    service().streams.take(address := client().address)
    try:
        for _ in service().follow(question):
            pass
    finally:
        service().streams.give_back(address)
    result = store.result(question)
    g.photo = question.photo
    g.question = asked if result.state == "failed" else ""
    return render_page(asked=asked, result=result)


def render_page(asked: str = "", result: Result | None = None, error: str = "") -> str:
    """The form is filled in with `g.photo` and `g.question`, where a view has set them."""
    return render_template(
        "page.html",
        asked=asked,
        result=result,
        error=error,
        sentences=SENTENCES,
        limits=limits,
        keep_seconds=service().settings.keep_seconds,
    )
