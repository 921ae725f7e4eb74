"""What several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from model.limits import CANDIDATES, SHOWN_CANDIDATES

if TYPE_CHECKING:
    from model.features import FeatureCache

DATA = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)

AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
TOP = click.option(
    "--top",
    type=click.IntRange(1, CANDIDATES),
    default=SHOWN_CANDIDATES,
    show_default=True,
    help="How many to list.",
)
OPTIONS = click.option(
    "--option", "options", multiple=True, help="An answer to choose from. Give two or more."
)


def feature_cache() -> "FeatureCache":
    from model.device import choose_device
    from model.features import FeatureCache
    from model.settings import read_settings

    settings = read_settings()
    return FeatureCache(settings.home, choose_device(settings))
