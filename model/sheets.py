"""An admin's own rows of photo, question and answer: CSV as spreadsheets save it, or JSON Lines."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import charset_normalizer

from model.problem import Problem

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""The first that fits is right. Nearly any bytes fit the last, and may even look likelier in it."""
COLUMNS = ("photo", "question", "answer")
ALIASES = dict.fromkeys(("image", "picture", "file", "filename", "file name"), "photo")

Row = tuple[int, dict[str, str] | str]
"""Its number as a spreadsheet or an editor shows it, and its cells or what is wrong with it."""

_FORMULA = r"(?='*\s*[-=+@])"


def read_rows(path: Path) -> Iterator[Row]:
    """All but the blank ones."""
    readings = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=math.inf)
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if decoded is None or "\0" in (text := str(decoded).removeprefix("\N{BYTE ORDER MARK}").rstrip("\0")):
        raise Problem(f"{path} is not text, or is UTF-16 with no byte order mark. Save it as CSV in UTF-8.")
    if (
        decoded.encoding == "cp1252"
        and not text.isascii()
        and ("\n" not in text or re.search("[ÂÃ][^\0-\x7f]", text))
    ):
        raise Problem(f"The accents in {path} can be read in more than one way. Save it as CSV in UTF-8.")
    return _json_rows(text) if "json" in path.suffix.lower() else _csv_rows(text, path)


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """An apostrophe keeps a spreadsheet from running a cell as a formula, and reading takes it off."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        [re.sub(f"^{_FORMULA}", "'", cell) for cell in row] for row in (COLUMNS, *rows)
    )
    return text.getvalue().encode("utf-8-sig")  # Excel takes it for UTF-8 only with the mark.


def _csv_rows(text: str, path: Path) -> Iterator[Row]:
    for delimiter in ",;\t|":
        rows = enumerate(
            csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True), 1
        )
        try:
            # A title, or Excel's sep= line, may come before the headings.
            heads = next((heads for _, row in rows if set(heads := _names(row)) >= set(COLUMNS)), None)
            if heads:
                return iter([_row(number, heads, row) for number, row in rows if "".join(row).strip()])
        except csv.Error as error:
            raise Problem(
                f"{path} cannot be read as CSV, perhaps for a quote that never closes: {error}."
            ) from error
    raise Problem(f"{path} needs a row of headings that has photo, question and answer.")


def _row(number: int, heads: list[str], cells: list[str]) -> Row:
    if twice := next((name for name in COLUMNS if heads.count(name) > 1), None):
        return number, f"two columns are headed {twice}, and only one can be used"
    if "".join(cells[max(place for place, head in enumerate(heads) if head) + 1 :]).strip():
        return (
            number,
            "it has more cells than headings. Head each column, and quote text with a separator in it",
        )
    named = {
        head: re.sub(f"^'{_FORMULA}", "", cell).strip() for head, cell in zip(heads, cells, strict=False)
    }
    if re.search(
        r"(?i)\.(jpe?g|png|hei[cf]|webp|avif|gif|tiff?|bmp)\b", "".join(c for c in cells if "\n" in c)
    ):
        return number, "a quote opens in it and takes in the rows below"
    return number, named


def _json_rows(text: str) -> Iterator[Row]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line, parse_int=str, parse_float=str)
            values = (str(value) if isinstance(value, bool) else value for value in row.values())
            cells = dict(zip(_names(row), values, strict=True))
            yield (
                number,
                {name: (cells.get(name) or "").encode().decode().strip() for name in (*COLUMNS, "split")},
            )
        except (ValueError, TypeError, AttributeError, RecursionError):
            yield number, "it is not a JSON object whose photo, question and answer are text"


def _names(heads: Iterable[str]) -> list[str]:
    """Where there is a column named photo, one named file is something else."""
    names = [head.strip().lower() for head in heads]
    return names if "photo" in names else [ALIASES.get(name, name) for name in names]
