"""`seesay model`. Each command imports what it needs itself, so that help is instant."""

import json
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import click

from model.problem import Commands, Problem
from model.recipe import Recipe
from model.result import Json

if TYPE_CHECKING:
    from model.features import FeatureCache

DATA = click.Path(exists=True, file_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
SPLITS = click.option(
    "--split",
    "splits",
    type=click.Choice(["train", "val", "test"]),
    multiple=True,
    default=["train", "val"],
    show_default=True,
    help="Repeatable.",
)


@click.group(cls=Commands)
def model() -> None:
    """Download data, extract features, train, fit and evaluate."""


@model.command()
@click.argument("name", type=click.Choice(["vqa1", "vqa2", "vizwiz"]))
@click.argument("data_dir", type=FOLDER)
@SPLITS
@click.option(
    "--photos/--no-photos", default=True, help="VQA v1 and v2 share their photos, so one copy can serve both."
)
@click.option("--mirror", metavar="URL", help="Fetch the same archives from this address.")
def download(name: str, data_dir: Path, splits: tuple[str, ...], photos: bool, mirror: str | None) -> None:
    """Download an official data set into DATA_DIR and unpack it."""
    from model.download import archives, download

    download(archives(name, splits, photos), data_dir, mirror)


@model.command()
@click.argument("data_dirs", type=DATA, nargs=-1, required=True)
@SPLITS
def features(data_dirs: tuple[Path, ...], splits: tuple[str, ...]) -> None:
    """Run VGG-16 over the photos ahead of time. The other commands do so as needed."""
    from model.datasets import read_split

    cache = _cache()
    for folder, split in product(data_dirs, splits):
        photos = {example.photo: None for example in read_split(folder, split)}
        new = cache.extract(photos, mirrors=split == "train")
        click.echo(
            f"Extracted {new:,} of the {len(photos):,} {split} photos in {folder}; the rest were cached."
        )


@model.command()
@click.argument("data_dirs", type=DATA, nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="A new folder for the bundle.")
@click.option(
    "--word-vectors",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file in GloVe's text format.  [default: made with MiniLM]",
)
@click.option("--epochs", type=click.IntRange(1), default=Recipe.epochs, show_default=True)
@click.option("--batch-size", type=click.IntRange(1), default=Recipe.batch_size, show_default=True)
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, 1, min_open=True),
    default=Recipe.learning_rate,
    show_default=True,
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=Recipe.seed, show_default=True)
def train(
    data_dirs: tuple[Path, ...],
    out: Path,
    word_vectors: Path | None,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
) -> None:
    """Train and calibrate a bundle on the training splits of DATA_DIRS.

    If it is interrupted, the same command goes on from the last whole epoch."""
    from model.training import train_bundle

    recipe = Recipe(epochs, batch_size, learning_rate, seed)
    for name, scores in train_bundle(data_dirs, out, word_vectors, recipe, _cache()).items():
        click.echo(f"\nHeld out of {name}:\n{_report(scores)}")
    click.echo(f"\nSaved {out}. Serve it with SEESAY_MODEL={out.resolve()}")


@model.command()
@click.argument("data_dir", type=DATA)
@click.option("--out", type=FOLDER, required=True, help="A new folder for the bundle.")
@click.option(
    "--more-questions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Other questions and answers in VizWiz's layout, perhaps gzipped. Their photos are not needed.",
)
@click.option("--folds", type=click.IntRange(2, 10), default=4, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=2, show_default=True)
def fit(data_dir: Path, out: Path, more_questions: Path | None, folds: int, epochs: int) -> None:
    """Fit the study's adapter and selector on the training split of DATA_DIR.

    If it is interrupted, the same command goes on from the last whole step."""
    from model.settings import read_settings
    from model.study.fitting import fit_study

    scores = fit_study(data_dir, out, more_questions, folds, epochs, read_settings())
    click.echo(f"\nCross-validated:\n{_report(scores)}")
    click.echo(f"\nSaved {out}. Serve it with SEESAY_SELECTOR={out.resolve()}")


@model.command()
@click.argument("data_dir", type=DATA)
@click.option(
    "--model",
    "name",
    metavar="NAME",
    help="A bundle's folder or a shipped name. `study` is the whole pipeline.  [default: the glance served]",
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw risk against coverage, as PNG or SVG.",
)
@click.option(
    "--split", type=click.Choice(["train", "val", "test", "test-dev"]), default="val", show_default=True
)
@click.option(
    "--results", type=click.Path(dir_okay=False, path_type=Path), help="Write the challenge's results file."
)
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def evaluate(
    data_dir: Path, name: str | None, plot: Path | None, split: str, results: Path | None, as_json: bool
) -> None:
    """Score a bundle on a split of DATA_DIR with the official metric."""
    from model.bundle import find_bundle, network_in
    from model.datasets import read_split
    from model.evaluation import plot_risk, write_results
    from model.settings import read_settings

    if split.startswith("test") and not results:
        raise Problem("Only the challenge's server can score a test split. Write its file with --results.")
    if plot and (plot.suffix not in (".png", ".svg") or split.startswith("test")):
        raise Problem("--plot needs a split with answers, and a file that ends in .png or .svg.")
    for written in filter(None, (results, plot)):
        if written.exists() and written.resolve().is_relative_to(data_dir.resolve()):
            raise Problem(f"{written} may be part of the data set. Write the results somewhere else.")
        written.parent.mkdir(parents=True, exist_ok=True)
    settings = read_settings()
    folder = find_bundle(name or settings.model)
    examples = read_split(data_dir, split)
    if network_in(folder) == "study":
        from model.study.evaluation import evaluate_pipeline

        answers, given, scores = evaluate_pipeline(
            settings.model_copy(update={"selector": str(folder)}), data_dir, examples
        )
    else:
        from model.evaluation import evaluate_glance

        answers, given, scores = evaluate_glance(folder, examples, _cache())
    if results:
        write_results(results, examples, answers)
    if plot:
        plot_risk(plot, examples, given)
    click.echo(json.dumps(scores) if as_json else _report(scores))


def _cache() -> "FeatureCache":
    from model.device import choose_device
    from model.features import FeatureCache
    from model.settings import read_settings

    settings = read_settings()
    return FeatureCache(settings.home, choose_device(settings))


def _report(scores: Json, indent: str = "") -> str:
    """Plain lines, which a screen reader reads better than a table."""
    lines = []
    for key, value in scores.items():
        label = f"{indent}{key.replace('_', ' ')}:"
        if isinstance(value, dict):
            lines += [label, _report(value, indent + "  ")]
        elif value is not None:
            lines.append(f"{label} {value}")
    return "\n".join(lines)
