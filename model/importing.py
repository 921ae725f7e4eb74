"""Keeps start-up short."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without(*packages: str) -> Iterator[None]:
    """Hides packages from a library that would import them if they were there, for parts we do not use."""
    hidden = [name for name in packages if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


@contextmanager
def loading_for_good() -> Iterator[None]:
    """What is made here lasts as long as the process. Each full collection would walk all of it,
    first as it loads, and then in the middle of someone's question."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(
            gc.unfreeze
        )  # Whatever is held at exit, zxing-cpp's bindings report as a page of leaks.
