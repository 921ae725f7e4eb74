"""Keeps a process from outliving the one that started it, even if that one is killed."""

import ctypes
import signal
import sys

PR_SET_PDEATHSIG = 1


def end_with_parent() -> None:
    """For subprocess's `preexec_fn`. The parent is the thread that starts it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
