"""`seesay model`. Each command imports what it needs itself, so that help is instant."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import click

from model.options import AS_JSON, DATA, FILE, FOLDER, NEW_FILE, OPTIONS, TOP, feature_cache
from model.problem import Commands, Problem
from model.recipe import FINE_TUNING, MATCHERS, RECIPES, TRANSFER
from model.retraining.cli import COMMANDS
from model.terminal import report, show

SPLITS = click.option(
    "--split",
    "splits",
    type=click.Choice(["train", "val", "test"]),
    multiple=True,
    default=["train", "val"],
    show_default=True,
    help="Repeatable.",
)


@click.group(cls=Commands, commands=COMMANDS)
def model() -> None:
    """Train, evaluate and promote models, and review donations."""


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

    cache = feature_cache()
    for folder, split in product(data_dirs, splits):
        photos = {example.photo: None for example in read_split(folder, split)}
        new = cache.extract(photos, mirrors=split == "train")
        click.echo(
            f"Extracted {new:,} of the {len(photos):,} {split} photos in {folder}; the rest were cached."
        )


@model.command()
@click.argument("data_dirs", type=DATA, nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="A new folder for the bundle.")
@click.option("--network", type=click.Choice(list(RECIPES)), help="[default: lstm, or that of --from]")
@click.option("--from", "parent", metavar="NAME", help="A bundle to fine-tune.")
@click.option("--word-vectors", type=FILE, help="A file in GloVe's text format.  [default: made with MiniLM]")
@click.option("--epochs", type=click.IntRange(1))
@click.option("--batch-size", type=click.IntRange(1))
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True))
@click.option("--seed", type=click.IntRange(0, 2**31))
def train(
    data_dirs: tuple[Path, ...],
    out: Path,
    network: str | None,
    parent: str | None,
    word_vectors: Path | None,
    **chosen: Any,
) -> None:
    """Train and calibrate a bundle on the training splits of DATA_DIRS.

    Each network has its own epochs, batch size and learning rate. If it is interrupted, the same
    command goes on from the last whole epoch."""
    from model.retraining.live import find_bundle
    from model.settings import read_settings
    from model.training import train_bundle

    start = find_bundle(read_settings(), parent).promotable() if parent else None
    network = network or (start.manifest.network if start else "lstm")
    recipe = RECIPES[network] if not start else FINE_TUNING if start.manifest.network == network else TRANSFER
    recipe = replace(recipe, **{name: value for name, value in chosen.items() if value is not None})
    for name, scores in train_bundle(
        network, data_dirs, out, recipe, feature_cache(), word_vectors, start
    ).items():
        click.echo(f"\nHeld out of {name}:\n{report(scores)}")
    click.echo(f"\nSaved {out}. `seesay model promote` puts it into service.")


@model.command()
@click.argument("data_dir", type=DATA)
@click.option("--out", type=FOLDER, required=True, help="A new folder for the bundle.")
@click.option(
    "--more-questions",
    type=FILE,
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
    click.echo(f"\nCross-validated:\n{report(scores)}")
    click.echo(f"\nSaved {out}. Serve it with SEESAY_SELECTOR={out.resolve()}")


@model.command()
@click.argument("data_dir", type=DATA)
@click.option(
    "--model",
    "name",
    metavar="NAME",
    help="A bundle's folder or a shipped name. `study` is the whole pipeline.  [default: the glance served]",
)
@click.option("--glance", metavar="NAME", help="For a study: an answerer, in place of the glance served.")
@click.option(
    "--plot",
    type=NEW_FILE,
    help="Draw risk against coverage, as PNG or SVG.",
)
@click.option(
    "--split", type=click.Choice(["train", "val", "test", "test-dev"]), default="val", show_default=True
)
@click.option("--results", type=NEW_FILE, help="Write the challenge's results file.")
@AS_JSON
def evaluate(
    data_dir: Path,
    name: str | None,
    glance: str | None,
    plot: Path | None,
    split: str,
    results: Path | None,
    as_json: bool,
) -> None:
    """Score a bundle on a split of DATA_DIR with the official metric."""
    from model.datasets import read_split
    from model.evaluation import plot_risk, write_results
    from model.manifest import GLANCE
    from model.retraining.live import find_bundle, live_bundle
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
    bundle = find_bundle(settings, name) if name else live_bundle(settings, GLANCE)
    if (plot and bundle.role in MATCHERS) or (results and bundle.role not in (GLANCE, "study", "choice")):
        raise Problem(f"{bundle.manifest.network} has no {'verdicts to plot' if plot else 'results file'}.")
    if glance and bundle.role != "study":
        raise Problem("--glance goes with a study, such as --model study.")
    examples = read_split(data_dir, split, choices=bundle.role == "choice")
    if bundle.role == "study":
        from model.study.evaluation import evaluate_pipeline

        answerer = find_bundle(settings, glance).serving(GLANCE) if glance else None
        answers, given, scores = evaluate_pipeline(
            settings.model_copy(update={"selector": name}), data_dir, examples, answerer
        )
    else:
        from model.bundle import load_as_served
        from model.training import evaluated

        cache = feature_cache()
        answers, given, scores = evaluated(load_as_served(bundle, cache), examples, cache)
    if results:
        write_results(results, examples, answers)
    if plot:
        plot_risk(plot, examples, given)
    show(scores, as_json)


@model.command()
@click.option("--model", "name", metavar="NAME", help="A bundle.  [default: the glance served]")
@click.option("--photo", type=FILE)
@click.option("--question", default="")
@click.option("--answer", default="", help="For image-retrieval and jeopardy.")
@OPTIONS
@click.option(
    "--among", type=DATA, help="What to retrieve from: a folder of photos, or a data set's questions."
)
@click.option("--draw", type=NEW_FILE, help="For attention: the photo, lit where it looked, as PNG or JPEG.")
@TOP
@AS_JSON
def predict(name: str | None, options: tuple[str, ...], top: int, as_json: bool, **given: Any) -> None:
    """Run one bundle on one query."""
    from model.manifest import GLANCE
    from model.predicting import Given, predict
    from model.retraining.live import find_bundle, live_bundle
    from model.settings import read_settings

    settings = read_settings()
    bundle = find_bundle(settings, name).promotable() if name else live_bundle(settings, GLANCE)
    show(predict(bundle, Given(option=options, **given), top, feature_cache()), as_json)
