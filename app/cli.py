"""The `seesay` command. Each command imports what it needs itself, so that help is instant."""

import json
from typing import BinaryIO

import click

from model.cli import model
from model.limits import CANDIDATES, SHOWN_CANDIDATES, UPLOAD_BYTES, checked_question
from model.problem import Commands, Problem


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
@click.option(
    "--no-study", is_flag=True, expose_value=False, help="Run the glance alone, as this release always does."
)
@click.option("--lan", is_flag=True, help="Serve everyone on the local network, over HTTPS.")
def serve(port: int, workers: int, lan: bool) -> None:
    """Run Redis, the workers and the web server."""
    from app import launcher
    from model.settings import read_settings

    launcher.serve(read_settings(), port, workers, lan)


@seesay.command()
@click.argument("queue", type=click.Choice(["glance", "study"]))
def worker(queue: str) -> None:
    """Run one worker on the Redis in REDIS_URL."""
    if queue == "study":
        raise Problem("This release has no study. Run `seesay worker glance`.")
    from model.settings import read_settings
    from worker.process import run_glance_worker

    run_glance_worker(read_settings())


@seesay.command()
@click.argument("photo", type=click.File("rb"))
@click.argument("question", default="")
@click.option("--json", "as_json", is_flag=True, help="Print the whole result.")
@click.option(
    "--top", type=click.IntRange(1, CANDIDATES), default=SHOWN_CANDIDATES, help="Candidates in the JSON."
)
def ask(photo: BinaryIO, question: str, as_json: bool, top: int) -> None:
    """Answer one QUESTION about a PHOTO, with no server."""
    from model.photo import decode

    # Before torch is imported, so that a bad file is refused at once.
    question = checked_question(question)
    pixels = decode(photo.read(UPLOAD_BYTES + 1)).pixels

    from model.glance import Glance
    from model.settings import read_settings

    glance = Glance(read_settings())
    result = glance.answer(glance.look(pixels), question)
    click.echo(json.dumps(result.as_json(top)) if as_json else result.spoken)
