"""The processes that the launcher starts, and ends again."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from model.orphans import end_with_parent

STOP_SECONDS = 5
SETTLED_SECONDS = 10
LONGEST_PAUSE = 30


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        files: Sequence[int] = (),
        folder: Path | None = None,
    ) -> None:
        self.name = name
        self.command = command
        self.environment = {**os.environ, **(environment or {})}
        self.files = files
        self.folder = folder
        self.pause = 0.0
        self.start()

    def revive(self) -> bool:
        """Starts it again if it has ended, ever more slowly while it keeps ending. Says whether it did."""
        lived = time.monotonic() - self.started
        if not self.ended or lived < self.pause:
            return False
        self.pause = min(2 * self.pause + 1, LONGEST_PAUSE) if lived < self.pause + SETTLED_SECONDS else 0
        self.stop()
        self.start()
        return True

    def start(self) -> None:
        self.started = time.monotonic()
        # In a session of its own, Ctrl-C reaches only the launcher, which stops things in order.
        self.process = subprocess.Popen(
            self.command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            cwd=self.folder,
            pass_fds=self.files,
            start_new_session=True,
            preexec_fn=end_with_parent,
        )

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    def stop(self) -> None:
        """Asks first, then kills it and whatever it started."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()
