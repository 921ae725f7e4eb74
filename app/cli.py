"""The `seesay` command. Each command imports what it needs itself, so that help is instant."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

import click

from model.cli import model
from model.limits import UPLOAD_BYTES, checked_answer, checked_options, checked_question
from model.options import AS_JSON, OPTIONS, TOP, feature_cache
from model.problem import Commands, Problem
from model.terminal import inert, one_line

if TYPE_CHECKING:
    from model.glance import Glance
    from model.vgg import Look

NO_STUDY = click.option(
    "--no-study", is_flag=True, help="Use the glance alone, which is quick but cannot read."
)


@click.group(cls=Commands)
@click.version_option(package_name="seesay")
def seesay() -> None:
    """Take a photo, ask about it, and hear the answer and how far to trust it."""


seesay.add_command(model)


@seesay.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one."
)
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="Workers per queue.")
@NO_STUDY
@click.option(
    "--lan", is_flag=True, help="Serve the local network too, over HTTPS and behind an access code."
)
def serve(port: int, workers: int, no_study: bool, lan: bool) -> None:
    """Run Redis, the workers and the web server."""
    from app import launcher
    from model.settings import read_settings

    launcher.serve(
        read_settings().model_copy(update={"study": False} if no_study else {}), port, workers, lan
    )


@seesay.command()
def code() -> None:
    """Print the access code."""
    from app.keys import read_keys
    from model.settings import read_settings

    click.echo(read_keys(read_settings()).spoken_code)


@seesay.command()
def doctor() -> None:
    """Check Redis, the workers, the models and the device, and say how to mend what is wrong."""
    from app.doctor import examine
    from model.settings import read_settings

    if not examine(read_settings()):
        sys.exit(1)


@seesay.command()
@click.argument("queue", type=click.Choice(["glance", "study"]))
def worker(queue: Literal["glance", "study"]) -> None:
    """Run one worker on the Redis in REDIS_URL."""
    from model.settings import read_settings
    from worker.process import run_worker

    run_worker(queue, read_settings())


@seesay.command()
@click.argument("photo", type=click.File("rb"))
@click.argument("question", default="")
@OPTIONS
@AS_JSON
@TOP
@NO_STUDY
def ask(
    photo: BinaryIO, question: str, options: tuple[str, ...], as_json: bool, top: int, no_study: bool
) -> None:
    """Answer one QUESTION about a PHOTO, with no server."""
    from model.photo import decode
    from model.settings import read_settings

    # Before torch is imported, so that a bad file is refused at once.
    settings, question = read_settings(), checked_question(question)
    offered = checked_options(list(options))
    decoded = decode(photo.read(UPLOAD_BYTES + 1), with_picture=not no_study and settings.study is not False)

    from model.pipeline import Pipeline

    pipeline = Pipeline(settings)
    result = pipeline.answer(*pipeline.take(decoded), question, offered)
    click.echo(json.dumps(result.as_json(top)) if as_json else inert(result.spoken or ""))


@seesay.command()
@click.argument("photo", type=click.File("rb"))
def suggest(photo: BinaryIO) -> None:
    """Suggest questions to ask about a PHOTO."""
    glance, look = _glance_at(photo)
    click.echo("\n".join(glance.suggestions(look)))


@seesay.command()
@click.argument("photo", type=click.File("rb"))
@click.argument("answer", type=checked_answer)
def jeopardy(photo: BinaryIO, answer: str) -> None:
    """List the questions about a PHOTO that an ANSWER may answer."""
    glance, look = _glance_at(photo)
    click.echo("\n".join(glance.questions_for(look, answer)))


@seesay.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("query", nargs=-1, metavar="[QUESTION ANSWER]")
@TOP
@AS_JSON
def search(folder: Path, query: tuple[str, ...], top: int, as_json: bool) -> None:
    """List the photos under FOLDER that best fit a QUESTION and its ANSWER.

    With neither, it stays loaded, and takes lines such as "What animal is this? cat"."""
    from model.bundle import load_matcher
    from model.retraining.live import live_bundle
    from model.settings import read_settings
    from model.similarity.index import indexed

    if len(query) not in (0, 2):
        raise click.UsageError("Give a question and an answer, each in quotes, or neither.")
    cache = feature_cache()
    index = indexed(
        folder, load_matcher(live_bundle(read_settings(), "image-retrieval"), cache.device), cache
    )
    click.echo(f"{len(index.photos):,} photos are indexed.", err=True)
    for question, answer in (
        [query] if query else (line.rpartition("?")[::2] for line in sys.stdin if line.strip())
    ):
        found = index.search(checked_question(question), answer, top)
        click.echo(
            json.dumps({"photos": found}) if as_json else "\n".join(one_line(row["photo"]) for row in found)
        )


def _glance_at(photo: BinaryIO) -> tuple["Glance", "Look"]:
    from model.photo import decode
    from model.sentences import ADVICE
    from model.settings import read_settings

    pixels = decode(photo.read(UPLOAD_BYTES + 1)).pixels

    from model.glance import Glance

    glance = Glance(read_settings())
    if (look := glance.look(pixels)).fault:
        raise Problem(ADVICE[look.fault])
    return glance, look
