"""Slow work says when it takes a step, such as a line read or a token written, so that whoever
runs it can tell that it is alive, or stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Not a context variable, as tokens are written on a thread of their own.
_watchers: list[Callable[[], None]] = []


def step() -> None:
    for watcher in _watchers:
        watcher()


@contextmanager
def watching(watcher: Callable[[], None]) -> Iterator[None]:
    """`watcher` is called at each step, and may raise."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)
