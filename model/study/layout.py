"""Puts lines in the order in which a person would read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from model.study.reading import Corners, Line, as_tuples, enclosing, levelling

PROSE = 14
"""Characters in a line of a column. A table's cells are shorter, and are read across."""


@dataclass(frozen=True, eq=False)
class Placed:
    line: Line
    corners: Corners
    """On the page turned level."""

    def span(self, axis: int) -> tuple[float, float]:
        """Downwards only its core counts, as the boxes of close lines overlap."""
        if axis == 0:
            return self.corners[:, 0].min(), self.corners[:, 0].max()
        middle = self.corners[:, 1].mean()
        return middle - self.line.height / 4, middle + self.line.height / 4


def in_reading_order(lines: Sequence[Line], angle: float) -> list[Line]:
    """`angle` is the direction in which the text runs. Pieces of one row become one line."""
    placed = [Placed(line, line.box @ levelling(angle)) for line in lines]
    along = [piece for piece in placed if _runs_along(piece)]
    across = [piece.line for piece in placed if not _runs_along(piece)]
    return [_joined(row, angle) for row in _rows(along)] + across


def _runs_along(piece: Placed) -> bool:
    x, y = piece.corners[1] - piece.corners[0]
    return bool(x > abs(y))


def _rows(pieces: list[Placed]) -> list[list[Placed]]:
    """Takes the longest run of bands that stands in columns a column at a time, and the rest by rows."""
    bands = _split(pieces, 1)
    rows: list[list[Placed]] = []
    while bands:
        count, columns = _columns(bands)
        rows += [row for column in columns for row in _rows(column)] if columns else _side_by_side(bands[0])
        bands = bands[count:]
    return rows


def _columns(bands: list[list[Placed]]) -> tuple[int, list[list[Placed]]]:
    block: list[Placed] = []
    best: tuple[int, list[list[Placed]]] = (1, [])
    for count, band in enumerate(bands, 1):
        block += band
        columns = _split(block, 0)
        if len(columns) == 1 and count > 1:
            break
        lengths = [[len(piece.line.text) for piece in column] for column in columns]
        if len(columns) > 1 and all(len(each) > 1 and median(each) >= PROSE for each in lengths):
            best = count, columns
    return best


def _split(pieces: list[Placed], axis: int) -> list[list[Placed]]:
    """The groups that gaps along an axis part."""
    groups: list[list[Placed]] = []
    reach = -np.inf
    for piece in sorted(pieces, key=lambda piece: piece.span(axis)):
        start, end = piece.span(axis)
        if start > reach:
            groups.append([])
        groups[-1].append(piece)
        reach = max(reach, end)
    return groups


def _side_by_side(band: list[Placed]) -> list[list[Placed]]:
    """A band's rows. A tall piece can draw several into one band, so only like pieces are joined."""
    rows: list[list[Placed]] = []
    for piece in sorted(band, key=lambda piece: piece.span(0)):
        if row := next((row for row in rows if _follows(row[-1], piece)), None):
            row.append(piece)
        else:
            rows.append([piece])
    return sorted(rows, key=lambda row: row[0].span(1))


def _follows(before: Placed, piece: Placed) -> bool:
    low, high = sorted((before.line.height, piece.line.height))
    beside = piece.span(0)[0] > before.span(0)[1] - high
    level = abs(piece.corners[[0, 3], 1].mean() - before.corners[[1, 2], 1].mean()) < low / 2
    return bool(beside and level and high < 2 * low and before.line.legible and piece.line.legible)


def _joined(row: list[Placed], angle: float) -> Line:
    lines = [piece.line for piece in row]
    if len(lines) == 1:
        return lines[0]
    return Line(
        " ".join(line.text for line in lines),
        fmean([line.score for line in lines], [len(line.text) for line in lines]),
        min(line.weakest for line in lines),
        as_tuples(enclosing(np.concatenate([line.box for line in lines]), angle)),
        tuple(dict.fromkeys(edge for line in lines for edge in line.cut)),
        all(line.upright for line in lines),
    )
