"""Reads VQA v1, VQA v2 and VizWiz folders as they unzip, and folders of an admin's own."""

import codecs
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import ijson
from tqdm import tqdm

from model.example import Example
from model.own_data import SPLITS, read_sheet
from model.photo import Photo, decode
from model.problem import Problem
from model.result import Json
from model.sentences import Refusal
from model.sheets import SUFFIXES
from model.text import normalise


def read_split(folder: Path, split: str, choices: bool = False) -> list[Example]:
    """`folder` may also be a sheet, with its photos beside it. `choices` reads any official lists."""
    if folder.is_file():
        return read_sheet(folder, split, files_under(folder.parent))
    files = files_under(folder)
    vqa = rf"((v2_)?OpenEnded_mscoco_{split}201[45]|{split})_questions\.json"
    listed = rf"MultipleChoice_mscoco_{split}201[45]_questions\.json"
    if not (found := _matching(files, rf"{vqa}|{split}\.json") or _matching(files, listed)):
        sheets = [
            path
            for name, paths in files.items()
            if name.lower().endswith(SUFFIXES) and name[0] not in ".~" and Path(name).stem.lower() != "test"
            for path in paths
        ]
        # Any sheet that is not named for another split might hold rows that are wanted.
        others = [path for path in map(Path, sheets) if SPLITS.get(path.stem.lower(), split) != split]
        # One with a column of splits may be named for either.
        if paths := [path for path in sheets if Path(path) not in others] or sheets[:1]:
            return read_sheet(_only(paths), split, files, others)
        raise Problem(
            f"{folder} has no {split} split. Expected VQA's OpenEnded_mscoco_{split}*_questions.json, "
            f"{split}_questions.json, VizWiz's {split}.json, or a CSV or JSON Lines file in it."
        )
    questions = _only(found)
    if questions.name == f"{split}.json":
        examples = _read_vizwiz(questions, files)
    else:
        lists = files.get(questions.name.replace("OpenEnded", "MultipleChoice")) if choices else None
        examples = _read_vqa(_only(lists) if lists else questions, files)
        if not split.startswith("test"):
            _add_annotations(examples, questions, files)
    if not examples:
        raise Problem(f"{questions} holds no questions.")
    if not split.startswith("test") and (bare := next((e for e in examples if not e.answers), None)):
        raise Problem(f"Question {bare.id} of {questions} has no answers.")
    return examples


def read_votes(folder: Path) -> dict[str, Json]:
    """How many of five people saw each flaw, by photo, if the folder has VizWiz's quality.json."""
    if not (paths := files_under(folder).get("quality.json")):
        return {}
    with _rows(_only(paths), "item") as rows:
        return {row["image"]: {flaw: int(row["flaws"][flaw]) for flaw in ("BLR", "NON")} for row in rows}


def read_photo(path: str, with_picture: bool = False) -> Photo:
    try:
        return decode(Path(path).read_bytes(), with_picture)
    except (Refusal, OSError) as error:
        raise Problem(f"{path}: {error}") from error


def _read_vizwiz(path: Path, files: dict[str, list[str]]) -> list[Example]:
    with _rows(path, "item") as rows:
        return [
            _answered(
                Example(row["image"], _photo(files, row["image"], path), sys.intern(row["question"])), row
            )
            for row in rows
        ]


def _read_vqa(path: Path, files: dict[str, list[str]]) -> list[Example]:
    # A COCO photo's number is unique across its splits and years.
    numbered = (re.fullmatch(r"(?:COCO_\w+_)?(\d{12})\.jpe?g", name) for name in files)
    photos = {int(match[1]): files[match[0]] for match in numbered if match}
    with _rows(path, "questions.item") as rows:
        return [
            Example(
                row["question_id"],
                _photo(photos, row["image_id"], path),
                sys.intern(row["question"]),
                choices=tuple(map(sys.intern, row.get("multiple_choices", ()))),
            )
            for row in rows
        ]


def _add_annotations(examples: list[Example], questions: Path, files: dict[str, list[str]]) -> None:
    name = re.sub("OpenEnded_|MultipleChoice_", "", questions.name).replace("_questions", "_annotations")
    if name not in files:
        raise Problem(f"{questions} needs its answers, {name}, in the same data folder.")
    places = {example.id: place for place, example in enumerate(examples)}
    with _rows(_only(files[name]), "annotations.item") as rows:
        for row in rows:
            if (place := places.get(row["question_id"])) is not None:
                examples[place] = _answered(examples[place], row)


def _answered(example: Example, row: dict[str, Any]) -> Example:
    return replace(
        example,
        answers=tuple(sys.intern(normalise(given["answer"])) for given in row.get("answers", ())),
        answer_type=sys.intern(row.get("answer_type", "other")),
        answerable=row.get("answerable") != 0,
    )


@contextmanager
def _rows(path: Path, prefix: str) -> Iterator[Iterator[dict[str, Any]]]:
    """Streams the rows of a JSON file, which at full size would take gigabytes if loaded whole."""
    number = 0

    def counted(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        nonlocal number
        for row in tqdm(rows, f"Reading {path.name}", unit=" rows", delay=2, leave=False):
            number += 1
            yield row

    try:
        with path.open("rb") as file:
            file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)  # ijson reads bytes, and rejects it.
            yield counted(ijson.items(file, prefix))
    except (ijson.JSONError, UnicodeError) as error:
        raise Problem(
            f"After row {number}, {path} is cut off or is not JSON in UTF-8. Download or save it again."
        ) from error
    except KeyError as error:
        raise Problem(f"Row {number} of {path} has no {error} field.") from error
    except (TypeError, AttributeError) as error:
        raise Problem(
            f"Row {number} of {path} is not in the official layout: a value is null or of the wrong kind."
        ) from error


def files_under(folder: Path) -> dict[str, list[str]]:
    """The paths of each file name under the folder. Links count, so that sets can share photos."""
    files = defaultdict(list)
    seen = set()
    for parent, folders, names in os.walk(folder.resolve(), followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in names:
            files[name].append(os.path.join(real, name))
    return dict(files)


def _matching(files: dict[str, list[str]], pattern: str) -> list[str]:
    return [path for name in filter(re.compile(pattern).fullmatch, files) for path in files[name]]


def _only(paths: list[str]) -> Path:
    if len(paths) > 1:
        raise Problem(f"Found both {' and '.join(sorted(paths)[:2])}. Name a folder that holds one data set.")
    return Path(paths[0])


def _photo(photos: dict[Any, list[str]], name: object, source: Path) -> str:
    if name not in photos:
        raise Problem(f"{source} asks about photo {name}, which is not in the data folder.")
    return photos[name][0]
