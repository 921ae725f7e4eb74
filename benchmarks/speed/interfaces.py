"""Every other way in, at its usual size and at ten times that."""

import io
import json
import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

from PIL import Image

from benchmarks.cards import label, photographed
from benchmarks.server import SEESAY, Client, serving
from benchmarks.speed.cases import Bench
from benchmarks.speed.learning import written
from benchmarks.speed.starting import quietly
from benchmarks.timing import encoded
from benchmarks.voices import as_wav, samples
from model.photo import as_picture

QUESTION = "What colour is this shirt? "
RUNS = 5


def interfaces(bench: Bench) -> None:
    with serving(SEESAY_RATE_LIMIT="off") as server, Client(server.url) as client:
        _over_http(bench, client)
    bench.medians()
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, SEESAY_HOME=folder):
        _commands(bench, Path(folder))
    bench.medians()


def _over_http(bench: Bench, client: Client) -> None:
    def post(path: str, **content: object) -> None:
        client.post(f"/api/v1/{path}", **content).raise_for_status()  # type: ignore[arg-type]

    def answer(photo: bytes, question: str) -> None:
        client.studied_answer(client.upload(photo), question)

    picture, studied = (
        Image.open(bench.examples[0].photo).convert("RGB"),
        client.upload(bench.photos(800, count=1)[0]),
    )
    sound, rate = samples(QUESTION)
    for scale, side in ((1, 1280), (10, 4032)):
        voice, heic = as_wav((sound + bytes(rate // 2)) * scale, rate), encoded(picture, side, "HEIF")
        lines = [f"Line {n} of the notice says to keep the box dry" for n in range(4 * scale)]
        page = as_picture(photographed(label(lines, 24), size=(side, side * 3 // 4)))
        if (
            client.studied_answer(client.upload(page), "Read this")["answer"].count("notice")
            < len(lines) * 0.9
        ):
            raise RuntimeError("The print was not read.")  # That would be quick too.
        words = QUESTION.replace("?", "") * scale
        for _ in range(RUNS):
            seconds = len(voice) / 2 / rate
            bench.time(
                f"Voice, {seconds:.0f} s", lambda voice=voice: post("recordings", files={"audio": voice})
            )
            bench.time(f"HEIC {side} px wide, to the answer", answer, heic, QUESTION)
            bench.time(f"{len(lines)} lines of print, {side} px wide, read", answer, page, "Read this")
            bench.time(f"A question of {len(words)} characters", client.studied_answer, studied, words)
            query = {"question": words, "answer": "red"}
            bench.time(
                f"A search of {len(words)} characters", lambda query=query: post("searches", json=query)
            )


def _commands(bench: Bench, folder: Path) -> None:
    photos = bench.photos(800)
    picture = Image.open(io.BytesIO(photos[0]))
    for scale, side in ((1, 1280), (10, 4032)):
        (photo := folder / "photo.jpg").write_bytes(encoded(picture, side, "JPEG"))
        for options in [[], ["--no-study"]] * 3:
            bench.time(
                f"seesay ask {' '.join(options)}, {side} px wide", quietly, SEESAY, "ask", photo, *options
            )

        count = 100 * scale
        paths = written(album := folder / f"album-{scale}", (photos * count)[:count])
        for turn in ("first", "again"):
            bench.time(
                f"seesay search, {count} photos, {turn}", quietly, SEESAY, "search", album, QUESTION, "red"
            )
        for model, questions in (("lstm", count), ("study", count // 20)):
            shutil.rmtree(folder / "features", ignore_errors=True)
            rows = [
                {"image": Path(path).name, "question": QUESTION, "answers": [{"answer": "red"}] * 10}
                for path in paths[:questions]
            ]
            (album / "val.json").write_text(json.dumps(rows))
            command = (SEESAY, "model", "evaluate", album, "--model", model)
            bench.time(f"seesay model evaluate, {model}, {questions} new photos", quietly, *command)
