"""Times the whole service over HTTP, to the final answer: `python -m benchmarks.study FOLDER_OF_PHOTOS`."""

import time
from functools import partial
from pathlib import Path

import click
import psutil

from benchmarks.glance import PAUSE, QUESTIONS, encoded, milliseconds, pictures, report
from benchmarks.server import Client, serving


def _studied(client: Client, data: bytes) -> str:
    photo = client.upload(data)
    while client.get(f"/api/v1/photos/{photo}").json()["state"] not in ("done", "failed"):
        time.sleep(0.05)
    return photo


def _to_candidates(client: Client, data: bytes) -> float:
    """It then waits for the answer, so that the next photo meets an idle server."""
    time.sleep(PAUSE)
    start = time.perf_counter()
    events = client.events(client.ask(client.upload(data), QUESTIONS[0]))
    return 1000 * ({event["event"]: time.perf_counter() for event in events}["candidates"] - start)


def _answered(client: Client, photo: bytes | str, question: str) -> None:
    result = client.answer(client.upload(photo) if isinstance(photo, bytes) else photo, question)
    if result["source"] != "study":
        raise click.ClickException("The study did not answer.")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--count", default=20, show_default=True)
def main(folder: Path, count: int) -> None:
    chosen = pictures(folder, count)
    small, large = [encoded(picture, 800, "JPEG") for picture in chosen], chosen[: count // 2]
    with serving(SEESAY_RATE_LIMIT="off") as server, Client(server.url) as client:

        def timed(photo: bytes | str, question: str = QUESTIONS[0]) -> float:
            return milliseconds(partial(_answered, client, photo, question))

        report("New 800 px photo and a question", [timed(data) for data in small])
        report("New 12 MP photo and a question", [timed(encoded(picture, 4032, "JPEG")) for picture in large])
        report("Candidates for a new 800 px photo", [_to_candidates(client, data) for data in small])
        advice, later, descriptions = [], [], []
        for number, data in enumerate(small):
            start = time.perf_counter()
            photo = _studied(client, data)
            advice.append(1000 * (time.perf_counter() - start))
            later.append(timed(photo, QUESTIONS[number % len(QUESTIONS)]))
            if number % 4 == 0:
                descriptions.append(timed(photo, "Describe this"))
        report("Advice and text for a new 800 px photo", advice)
        report("Question on a studied photo", later)
        report("Description", descriptions)
        family = psutil.Process(server.process.pid).children(recursive=True)
        click.echo(f"Memory: {sum(process.memory_full_info().pss for process in family) / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
