"""The errors that an admin sees."""

import sqlite3

import click

from model.sentences import Refusal
from model.terminal import inert


class Problem(click.ClickException):
    """A fault that the admin can mend. Commands print its message, with no traceback."""

    def format_message(self) -> str:
        return inert(self.message)


class Commands(click.Group):
    """Says a refusal, or the system's own complaint about a file or a full disk, as a Problem."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Refusal, OSError) as error:
            raise Problem(str(error)) from error
        except sqlite3.Error as error:
            advice = "Free some disk space or, if it is damaged, delete the features folder in SEESAY_HOME."
            raise Problem(f"A store in SEESAY_HOME cannot be used: {error}. {advice}") from error
