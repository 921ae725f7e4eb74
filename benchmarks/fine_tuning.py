"""Fine-tunes on a few photos of two things, and measures what is learned and what is forgotten.

python -m benchmarks.fine_tuning VQA_DIR [--model NAME] [--no-rehearsal]

Photos to which people answered "giraffe" or "pizza" get new names, as answers to "What is this?".
"""

import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click

from model.bundle import load_answerer
from model.datasets import read_split
from model.evaluation import percent
from model.example import Example
from model.manifest import read_bundle
from model.options import DATA, feature_cache
from model.recipe import FINE_TUNING
from model.retraining.rehearsal import Rehearsal
from model.sentences import DEFAULT_QUESTION
from model.sheets import as_csv
from model.training import evaluated, train_bundle

NAMES = {"giraffe": "gerald", "pizza": "supper"}
PHOTOS = 20


def photos_of(thing: str, examples: list[Example]) -> list[str]:
    return list(dict.fromkeys(example.photo for example in examples if thing in example.answers))


@click.command(help=__doc__)
@click.argument("vqa_dir", type=DATA)
@click.option("--model", default="lstm")
@click.option("--rehearsal/--no-rehearsal", default=True)
def main(vqa_dir: Path, model: str, rehearsal: bool) -> None:
    train, val, cache = read_split(vqa_dir, "train"), read_split(vqa_dir, "val"), feature_cache()
    rows = [
        (p, DEFAULT_QUESTION, name) for thing, name in NAMES.items() for p in photos_of(thing, train)[:PHOTOS]
    ]
    strangers = Rehearsal._with_strangers if rehearsal else lambda _, batch: batch
    with tempfile.TemporaryDirectory() as folder, patch.object(Rehearsal, "_with_strangers", strangers):
        (sheet := Path(folder, "train.csv")).write_bytes(as_csv(rows))
        parent = read_bundle(model)
        train_bundle(parent.manifest.network, [sheet], Path(folder, "out"), FINE_TUNING, cache, parent=parent)
        answerer = load_answerer(read_bundle(Path(folder, "out")), cache.digest, cache.device)

    scores = evaluated(answerer, val, cache)[2]
    click.echo(f"VQA: {scores['accuracy']}%, with a calibration error of {scores['calibration_error']}")
    asked = {e.photo: replace(e, question=DEFAULT_QUESTION) for e in val}
    said = dict(zip(asked, answerer.predict_all(list(asked.values()), cache, "Asking"), strict=True))
    own = [said[photo].top == name for thing, name in NAMES.items() for photo in photos_of(thing, val)]
    click.echo(f"Named rightly: {percent(own)}% of {len(own)} new photos of the two")
    related = {e.photo for e in val if any(thing in " ".join([e.question, *e.answers]) for thing in NAMES)}
    others = [said[photo].result for photo in said if photo not in related]
    wrong = [result.verdict != "cannot_tell" and result.answer in NAMES.values() for result in others]
    click.echo(f"Given one of the new names aloud: {percent(wrong)}% of {len(wrong)} other photos")


if __name__ == "__main__":
    main()
