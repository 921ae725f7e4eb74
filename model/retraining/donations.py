"""The photos that people have given for training, and a count of how they marked answers.

One SQLite file under SEESAY_HOME. Nothing in it says who gave what."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from model.files import write_whole
from model.problem import Problem
from model.sentences import Refusal
from model.settings import Settings
from model.sheets import as_csv

FORMAT = 1
SHEET = "donations.csv"
TABLES = f"""
CREATE TABLE IF NOT EXISTS donations (
    id TEXT PRIMARY KEY, day TEXT, state TEXT, question TEXT, said TEXT, answer TEXT, picture BLOB);
CREATE TABLE IF NOT EXISTS marks (
    verdict TEXT, was_right INTEGER, count INTEGER, PRIMARY KEY (verdict, was_right));
PRAGMA user_version = {FORMAT};
"""

State = Literal["new", "accepted"]


@dataclass(frozen=True)
class Donation:
    id: str
    """Also the giver's receipt, which lets them withdraw it."""
    day: str
    state: State
    question: str
    said: str
    answer: str
    """Empty if the person knew only that what was said was wrong."""


class Donations:
    def __init__(self, settings: Settings) -> None:
        self.path = settings.home / "donations.sqlite"
        self.most_bytes = round(settings.max_donated_megabytes * 1e6)

    def count_mark(self, verdict: str, right: bool) -> None:
        with self._open() as database:
            database.execute(
                "INSERT INTO marks VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
                (verdict, right),
            )

    def marks(self) -> dict[str, dict[str, int]]:
        counts: dict[str, dict[str, int]] = {}
        with self._open() as database:
            for verdict, right, count in database.execute("SELECT * FROM marks ORDER BY verdict"):
                counts.setdefault(verdict, {"right": 0, "wrong": 0})["right" if right else "wrong"] = count
        return counts

    def add(self, receipt: str, question: str, said: str, answer: str, picture: bytes) -> None:
        """A second gift under one receipt replaces the first."""
        row = (receipt, date.today().isoformat(), "new", question, said, answer, picture)
        with self._open() as database:
            database.execute("REPLACE INTO donations VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            (size,) = database.execute(
                "SELECT (page_count - freelist_count) * page_size"
                " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            ).fetchone()
            if size > self.most_bytes:
                raise Refusal("no_room")

    def remove(self, receipt: str) -> bool:
        with self._open() as database:
            return bool(database.execute("DELETE FROM donations WHERE id = ?", (receipt,)).rowcount)

    def accept(self, receipt: str, answer: str) -> None:
        with self._open() as database:
            database.execute(
                "UPDATE donations SET state = 'accepted', answer = ? WHERE id = ?", (answer, receipt)
            )

    def all(self) -> Sequence[Donation]:
        with self._open() as database:
            rows = database.execute(
                "SELECT id, day, state, question, said, answer FROM donations ORDER BY rowid"
            )
            return [Donation(*row) for row in rows]

    def find(self, start: str) -> Donation:
        found = [donation for donation in self.all() if donation.id.startswith(start)]
        if len(found) != 1:
            raise Problem(
                f"{len(found)} donations have an id that starts {start}. One may have been withdrawn."
            )
        return found[0]

    def picture(self, receipt: str) -> bytes | None:
        with self._open() as database:
            row = database.execute("SELECT picture FROM donations WHERE id = ?", (receipt,)).fetchone()
        return row[0] if row else None

    def export(self, folder: Path) -> tuple[int, list[Path]]:
        """Writes the accepted ones as a data set. Returns how many, and the photos of an earlier export
        that have since been withdrawn or rejected, for the caller to delete."""
        if folder.exists() and any(folder.iterdir()) and not (folder / SHEET).exists():
            raise Problem(f"{folder} holds something other than an export. Name a new folder.")
        if not (folder / SHEET).exists():
            folder.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(folder / SHEET, as_csv([]))  # So that an export which is cut short can be run again.
        rows = []
        for donation in self.all():
            if donation.state == "accepted" and (picture := self.picture(donation.id)):
                # Named by its content, so that all questions on a photo fall in one split.
                name = f"photos/donated-{hashlib.sha256(picture).hexdigest()[:16]}.jpg"
                if not (folder / name).exists():
                    write_whole(folder / name, picture)
                rows.append((name, donation.question, donation.answer))
        write_whole(folder / SHEET, as_csv(rows))
        gone = set(folder.glob("photos/donated-*.jpg")) - {folder / name for name, _, _ in rows}
        return len(rows), sorted(gone)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch(0o600)
        with closing(sqlite3.connect(self.path, timeout=10)) as database:
            database.execute("PRAGMA secure_delete = ON")  # Or a withdrawn photo would stay in the file.
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise Problem(f"{self.path} is from a newer Seesay. Upgrade to open it.")
            if not version:
                database.executescript(TABLES)
            with database:
                yield database
