"""An admin's own data set: a folder of photos, and a sheet of questions and answers about them."""

import os
import re
import sys
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from model.example import Example
from model.limits import QUESTION_CHARACTERS
from model.problem import Problem
from model.sheets import COLUMNS, read_rows
from model.text import UNANSWERABLE, YES_OR_NO, normalise

SPLITS = {"train": "train", "training": "train", "val": "val", "validation": "val"}
ONE_IN = 5
"""Of the photos in a sheet that names no splits, how many are for validation."""
NO_VALUE = re.compile(r"#[A-Z/0]+[!?]?|#+|Err:\d+|[Nn]/[Aa]|NaN")
"""What spreadsheets and pandas write in place of one."""
CHANGED = re.compile(r"(?i)(^|\(|[^\d\s] )-[£$€.]?\d|\w[-+]$|\d,\d\d?(?!\d)|\w a\.?$|\bvitamin a\b")
"""Normalising drops a sign, a decimal comma, and an A that is no article."""


def read_sheet(
    sheet: Path, split: str, files: Mapping[str, Sequence[str]], others: Sequence[Path] = ()
) -> list[Example]:
    """Any bad row stops the reading, so that none is lost unnoticed. `others` hold the other split."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for name, paths in files.items():
        by_name[_folded(name)] += paths
    examples, faults = _read(sheet, by_name)
    opposite = "val" if split == "train" else "train"
    theirs = {example.photo for example in examples[opposite]}
    for other in others:
        with suppress(Problem):  # It is reported when it is wanted.
            theirs.update(example.photo for example in _read(other, by_name)[0][opposite])
    faults += [f"Row {e.id}: its photo is in both splits." for e in examples[split] if e.photo in theirs]
    if faults:
        raise Problem("\n".join([f"Mend or remove these rows of {sheet}, then try again.", *faults]))
    train, val = len(examples["train"]), len(examples["val"])
    counts = f"{sheet} has {train:,} rows for training and {val:,} for validation."
    if not examples[split]:
        raise Problem(f"{counts} Add photos, or a column named split that says train or val in each row.")
    print(counts, file=sys.stderr)
    return examples[split]


def _read(sheet: Path, by_name: Mapping[str, list[str]]) -> tuple[dict[str, list[Example]], list[str]]:
    """Each split's examples, and what is wrong with the other rows."""
    examples, faults = defaultdict(list), []
    for number, cells in read_rows(sheet):
        try:
            if isinstance(cells, str):
                raise ValueError(cells)
            example = _example(number, cells, sheet, by_name)
            examples[_split(cells.get("split", ""), sheet, example)].append(example)
        except ValueError as fault:
            faults.append(f"Row {number}: {fault}.")
    return examples, faults


def _example(number: int, cells: Mapping[str, str], sheet: Path, by_name: Mapping[str, list[str]]) -> Example:
    if empty := [name for name in COLUMNS if not cells.get(name)]:
        raise ValueError(f"its {' and '.join(empty)} {'is' if len(empty) == 1 else 'are'} empty")
    if max(len(cells["question"]), len(cells["answer"])) > QUESTION_CHARACTERS:
        raise ValueError(f"its question or answer is over {QUESTION_CHARACTERS:,} characters")
    question, given = (unicodedata.normalize("NFC", cells[name]) for name in ("question", "answer"))
    if NO_VALUE.fullmatch(given):
        raise ValueError(f'its answer, "{given}", stands for a missing one')
    if CHANGED.search(given):
        raise ValueError(
            f'its answer, "{given}", would be learned as "{normalise(given)}". Put it in other words'
        )
    if not (answer := {"true": "yes", "false": "no"}.get(given.lower()) or normalise(given)):
        raise ValueError(f'its answer, "{given}", is empty without articles and punctuation')
    kind = "yes/no" if answer in YES_OR_NO else "number" if answer.isdigit() else "other"
    return Example(
        number, _photo(cells["photo"], sheet, by_name), question, (answer,), kind, answer != UNANSWERABLE
    )


def _photo(written: str, sheet: Path, by_name: Mapping[str, list[str]]) -> str:
    """By its path from the sheet, or else by its name, as sheets are often made on another machine."""
    path = sheet.resolve().parent / written.replace("\\", "/")
    if os.path.isfile(path):
        return os.path.join(os.path.realpath(path.parent), path.name)
    named = by_name.get(_folded(path.name), [])
    # IMG_0001.jpg in some other folder is likely to be some other photo.
    folder = _folded(Path(written.replace("\\", "/")).parent.name)
    found = [each for each in named if not folder or _folded(Path(each).parent.name) == folder]
    if len(found) > 1:
        raise ValueError(f"{written} could be {found[0]} or {found[1]}. Give its folder too")
    if not found:
        elsewhere = f". If it is {named[0]}, give that folder or none" if named else ""
        raise ValueError(f"there is no photo {written}{elsewhere}")
    return found[0]


def _split(named: str, sheet: Path, example: Example) -> str:
    if split := SPLITS.get((named or sheet.stem).lower()):
        return split
    if named:
        raise ValueError(f'its split, "{named}", is neither train nor val')
    # By its name alone, so that a photo stays on its side as the sheet grows.
    return "train" if zlib.crc32(os.fsencode(os.path.basename(example.photo))) % ONE_IN else "val"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
