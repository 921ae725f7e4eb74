"""The `seesay` command. Each command imports what it needs itself, so that help is instant."""

import json
from typing import BinaryIO, Literal

import click

from model.cli import model
from model.limits import CANDIDATES, SHOWN_CANDIDATES, UPLOAD_BYTES, checked_question
from model.problem import Commands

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
@click.argument("queue", type=click.Choice(["glance", "study"]))
def worker(queue: Literal["glance", "study"]) -> None:
    """Run one worker on the Redis in REDIS_URL."""
    from model.settings import read_settings
    from worker.process import run_worker

    run_worker(queue, read_settings())


@seesay.command()
@click.argument("photo", type=click.File("rb"))
@click.argument("question", default="")
@click.option("--json", "as_json", is_flag=True, help="Print the whole result.")
@click.option(
    "--top", type=click.IntRange(1, CANDIDATES), default=SHOWN_CANDIDATES, help="Candidates in the JSON."
)
@NO_STUDY
def ask(photo: BinaryIO, question: str, as_json: bool, top: int, no_study: bool) -> None:
    """Answer one QUESTION about a PHOTO, with no server."""
    from model.photo import decode
    from model.settings import read_settings

    # Before torch is imported, so that a bad file is refused at once.
    settings, question = read_settings(), checked_question(question)
    decoded = decode(photo.read(UPLOAD_BYTES + 1), with_picture=not no_study and settings.study is not False)

    from model.pipeline import Pipeline

    pipeline = Pipeline(settings)
    result = pipeline.answer(*pipeline.take(decoded), question)
    click.echo(json.dumps(result.as_json(top)) if as_json else result.spoken)
