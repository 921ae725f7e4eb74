"""Times Seesay beside its peers, on the validation photos of DATA_DIR, a data set in VizWiz's layout."""

from pathlib import Path

import click

from benchmarks.speed.cases import Bench
from benchmarks.speed.glance import glance
from benchmarks.speed.interfaces import interfaces
from benchmarks.speed.learning import learning
from benchmarks.speed.reasoner import reasoner
from benchmarks.speed.service import service
from benchmarks.speed.starting import starting

PARTS = {part.__name__: part for part in (starting, glance, learning, reasoner, service, interfaces)}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("data_dir", type=FOLDER)
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, help="[default: all]")
@click.option("--count", default=30, show_default=True, help="Photos of each size.")
@click.option("--peer-count", default=3, show_default=True, help="How many of them the slow peers get.")
@click.option("--llama", type=FOLDER, help="llama.cpp, laid out as docs/benchmarks.md says.")
def main(data_dir: Path, parts: tuple[str, ...], count: int, peer_count: int, llama: Path | None) -> None:
    if not llama:
        click.echo("With no --llama, llama.cpp is left out.")
    bench = Bench(data_dir, count, peer_count, llama)
    for name in parts or PARTS:
        click.echo(f"# {name}")
        PARTS[name](bench)


if __name__ == "__main__":
    main()
