"""The commands of the retraining loop. Each imports what it needs itself, so that help is instant."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from model.options import AS_JSON, DATA, FOLDER, feature_cache
from model.problem import Problem
from model.terminal import one_line, show

if TYPE_CHECKING:
    from model.retraining.donations import Donations

SHORT_ID = 8
FEW_QUESTIONS = 200
CHANGING_OVER = "Running workers change over within seconds."


@click.command("list")
@AS_JSON
def list_bundles(as_json: bool) -> None:
    """List the shipped and promoted bundles, and which are live."""
    from model.manifest import SHIPPED
    from model.retraining.live import ROLES, copy_of, find_bundle, live_bundle, read_history
    from model.settings import read_settings

    settings = read_settings()
    live = {live_bundle(settings, role).id for role in ROLES}
    notes = {
        promotion.id: f"{promotion.name}, promoted {promotion.when:%Y-%m-%d %H:%M} UTC"
        for promotion in read_history(settings.home).promotions
    }
    names = dict.fromkeys(sorted(path.name for path in SHIPPED.iterdir()), "shipped")
    names.setdefault(settings.model, "SEESAY_MODEL")
    names |= {
        path.name: notes.get(path.name, "rolled back")
        for path in sorted(copy_of(settings.home, "").glob("*"))
    }
    rows = []
    for name, origin in names.items():
        try:
            bundle = find_bundle(settings, name)
        except Problem:
            rows.append({"name": name, "network": "unknown", "state": "damaged", "from": origin})
        else:
            state = "live" if bundle.id in live or name == settings.selector else "not live"
            rows.append({"name": name, "network": bundle.manifest.network, "state": state, "from": origin})
    show({"bundles": rows}, as_json)


@click.command()
@click.argument("data_dir", type=DATA)
@click.argument("names", nargs=-1, required=True)
@AS_JSON
def compare(data_dir: Path, names: tuple[str, ...], as_json: bool) -> None:
    """Score bundles on the validation split of DATA_DIR. One alone is set beside the live one."""
    from model.datasets import read_split
    from model.retraining.live import find_bundle, live_bundle
    from model.retraining.promotion import compared
    from model.settings import read_settings

    settings = read_settings()
    bundles = {name: find_bundle(settings, name).promotable() for name in names}
    if len(names) == 1:
        bundles["live"] = live_bundle(settings, bundles[names[0]].role)
    sources, cache = {"": read_split(data_dir, "val", choices=True)}, feature_cache()
    show({name: compared(bundle, sources, cache)[""] for name, bundle in bundles.items()}, as_json)


@click.command()
@click.argument("name")
@click.argument("data_dirs", type=DATA, nargs=-1, required=True)
@click.option("--force", is_flag=True, help="Even if it scores below the live one.")
def promote(name: str, data_dirs: tuple[Path, ...], force: bool) -> None:
    """Put a bundle into service, if it is no worse on the validation split of each of DATA_DIRS."""
    from model.datasets import read_split
    from model.retraining import promotion
    from model.retraining.live import find_bundle, live_bundle, put_live, read_history
    from model.settings import read_settings

    settings = read_settings()
    bundle = find_bundle(settings, name).promotable()
    changed = read_history(settings.home).changed
    live, cache = live_bundle(settings, bundle.role), feature_cache()
    if bundle.id == live.id:
        raise Problem(f"{name} is live already.")
    sources = {
        str(folder): read_split(folder, "val", choices=bundle.role == "choice") for folder in data_dirs
    }
    new, old = (promotion.compared(each, sources, cache) for each in (bundle, live))
    worse = []
    for folder, examples in sources.items():
        (measure, ours), (_, theirs) = promotion.headline(new[folder]), promotion.headline(old[folder])
        click.echo(
            f"{folder}, {len(examples):,} questions: {measure} {ours}%, and {theirs}% for the live one."
        )
        if len(examples) < FEW_QUESTIONS:
            click.echo("That is too few to show a small loss. Name a general data set too, if you have one.")
        if ours < theirs:
            worse.append(f"On {folder} its {measure} is {ours}%, against {theirs}%.")
    if worse and not force:
        raise Problem(f"It scores below the live bundle. {' '.join(worse)} --force promotes it anyway.")
    fit = promotion.fit_for_service(bundle, sources, cache)
    if fit is not bundle:
        click.echo("It was overconfident on this data, so the live copy's confidence has been lowered.")
    put_live(settings.home, fit, changed)
    click.echo(f"{name} is live as the {bundle.role}, with the id {fit.id}. {CHANGING_OVER}")


@click.command()
def rollback() -> None:
    """Undo the latest promotion."""
    from model.retraining.live import live_bundle, roll_back
    from model.settings import read_settings

    settings = read_settings()
    undone = roll_back(settings.home)
    click.echo(f"{undone.name} is out of service. {CHANGING_OVER}")
    click.echo(f"The {undone.role} is now {live_bundle(settings, undone.role).name}.")


@click.group()
def donations() -> None:
    """List, review and export the photos that people have donated."""


@donations.command("list")
@AS_JSON
def list_donations(as_json: bool) -> None:
    """List the donations, and how people have marked answers."""
    store = _store()
    rows = [asdict(donation) | {"id": donation.id[:SHORT_ID]} for donation in store.all()]
    if as_json:
        show({"donations": rows, "marks": store.marks()}, as_json)
        return
    for row in rows:
        line = '{id}, {day}, {state}. Asked "{question}" Seesay said "{said}" The answer given is "{answer}".'
        click.echo(one_line(line.format_map(row)))
    show({"donations": len(rows), "marks": store.marks() or None})


@donations.command()
@click.argument("donation_id")
@click.argument("file", type=click.File("xb"))
def photo(donation_id: str, file: BinaryIO) -> None:
    """Save a donation's photo as a new FILE, to look at."""
    store = _store()
    picture = store.picture(store.find(donation_id).id)
    file.write(picture or b"")


@donations.command()
@click.argument("donation_ids", nargs=-1, required=True)
@click.option("--answer", help="The right answer, in place of the one given.")
def accept(donation_ids: tuple[str, ...], answer: str | None) -> None:
    """Let donations into the next export."""
    from model.text import normalise

    store = _store()
    found = list(map(store.find, donation_ids))
    if bare := [each.id[:SHORT_ID] for each in found if not normalise(answer or each.answer)]:
        raise Problem(f"{', '.join(bare)} came with no answer. Give one with --answer.")
    for donation in found:
        store.accept(donation.id, answer or donation.answer)
    click.echo(f"Accepted {len(found)}.")


@donations.command()
@click.argument("donation_ids", nargs=-1, required=True)
def reject(donation_ids: tuple[str, ...]) -> None:
    """Erase donations."""
    store = _store()
    click.echo(f"Erased {sum(store.remove(each.id) for each in list(map(store.find, donation_ids)))}.")


@donations.command()
@click.argument("folder", type=FOLDER)
def export(folder: Path) -> None:
    """Write the accepted donations as a data set. Run again, it takes out what has been withdrawn."""
    store = _store()
    count, gone = store.export(folder)
    if gone:  # Features first, so that a second run still knows which they were.
        feature_cache().forget(str(path.resolve()) for path in gone)
    for path in gone:
        path.unlink()
    waiting = sum(donation.state == "new" for donation in store.all())
    click.echo(
        f"Wrote {count:,} questions to {folder} and took out {len(gone):,} photos. {waiting:,} await review."
    )


COMMANDS = (list_bundles, compare, promote, rollback, donations)


def _store() -> "Donations":
    from model.retraining.donations import Donations
    from model.settings import read_settings

    return Donations(read_settings())
