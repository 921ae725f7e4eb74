"""A real glance worker that goes wrong on a photo whose first byte says how."""

import ctypes
import os
import signal
from pathlib import Path

from model.glance import Glance
from model.settings import read_settings
from worker.process import run_worker

DIE_ONCE, FREEZE_ONCE, CRASH, HANG = range(1, 5)


def look(glance, pixels, real=Glance.look):
    fault, mark = pixels.flat[0], Path(os.environ["ONCE"])
    if fault in (DIE_ONCE, FREEZE_ONCE) and not mark.exists():
        mark.write_text(str(os.getpid()))
        signal.raise_signal(signal.SIGKILL if fault == DIE_ONCE else signal.SIGSTOP)
        glance.answerer.calibration.temperatures.update(dict.fromkeys(["other", "unanswerable"], 50))
    if fault == CRASH:
        ctypes.string_at(0)
    if fault == HANG:
        ctypes.PyDLL(None).sleep(1000)  # Native code that holds the interpreter's lock.
    return real(glance, pixels)


if __name__ == "__main__":
    Glance.look = look
    run_worker("glance", read_settings())
