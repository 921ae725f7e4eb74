"""The errors that an admin sees."""

import errno
import re
import sqlite3

import click

from model.sentences import Refusal
from model.terminal import inert

FULL_DISK = "The disk is full. Free some space, or move SEESAY_HOME or HF_HOME, then try again."
FULL_GPU = "The GPU is out of memory. Run fewer workers or other programs on it, or set SEESAY_DEVICE=cpu."
FULL_MEMORY = "This machine is out of memory. Run fewer workers on it, or use --no-study."
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


class Problem(click.ClickException):
    """A fault that the admin can mend. Commands print its message, with no traceback."""

    def format_message(self) -> str:
        return inert(self.message)


def advice_for(error: BaseException) -> str | None:
    """If something has run out. Native libraries' errors are known by their words, as few have a class."""
    words = str(error) if isinstance(error, RuntimeError) else ""
    if "out of memory" in words or "ALLOC_FAILED" in words:
        return FULL_GPU
    if isinstance(error, MemoryError) or re.search(
        "can't allocate memory|Failed to allocate|bad_alloc", words
    ):
        return FULL_MEMORY
    if isinstance(error, OSError) and error.errno in NO_SPACE:
        return FULL_DISK
    if any(f"(os error {number})" in str(error) for number in NO_SPACE):  # safetensors and tokenizers
        return FULL_DISK
    return FULL_DISK if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL else None


class Commands(click.Group):
    """Says a refusal, or the system's own complaint, as a Problem."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except Exception as error:
            if advice := advice_for(error):
                raise Problem(advice) from error
            if isinstance(error, sqlite3.Error):
                advice = "If it is the feature cache, delete the features folder in SEESAY_HOME."
                raise Problem(f"A store in SEESAY_HOME cannot be used: {error}. {advice}") from error
            if isinstance(error, Refusal | OSError):
                raise Problem(str(error)) from error
            raise
