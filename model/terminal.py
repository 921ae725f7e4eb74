"""What the commands print."""

import json
import re

import click

from model.result import Json

# Controls, and the marks that reverse the direction of what follows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """A question, a label or a QR code must not be able to work the terminal."""
    return _UNSAFE.sub(lambda match: ascii(match[0]).strip("'"), text)


def show(found: Json, as_json: bool = False) -> None:
    click.echo(json.dumps(found) if as_json else report(found))


def report(found: Json, indent: str = "") -> str:
    """Plain lines, which a screen reader reads better than a table."""
    lines = []
    for key, value in found.items():
        label = f"{indent}{one_line(key if '/' in key else key.replace('_', ' '))}:"
        if isinstance(value, dict):
            lines += [label, report(value, indent + "  ")]
        elif isinstance(value, list | tuple):
            rows = (
                ", ".join(map(one_line, row.values() if isinstance(row, dict) else [row])) for row in value
            )
            lines += [label, *(f"{indent}  {row}" for row in rows)] if value else []
        elif value is not None:
            lines.append(f"{label} {one_line(value)}")
    return "\n".join(lines)


def one_line(value: object) -> str:
    return inert(str(round(value, 4) if isinstance(value, float) else value)).replace("\n", "\\n")
