"""Slow work says when it takes a step, such as a line read or a token written, so that whoever
runs it can tell that it is alive, or stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_watchers: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("watchers", default=())


def step() -> None:
    for watcher in _watchers.get():
        watcher()


@contextmanager
def watching(watcher: Callable[[], None]) -> Iterator[None]:
    """`watcher` is called at each step, and may raise."""
    before = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(before)
