"""The service's chores. They fall to the web part, as nobody can be waiting unless it is up."""

import sys
import threading

from redis import RedisError

from model.secrecy import for_the_log
from model.settings import Settings
from worker import bundles
from worker.line import Line
from worker.presence import Presence


class Keeper(threading.Thread):
    def __init__(self, line: Line, presence: Presence, settings: Settings) -> None:
        super().__init__(daemon=True)
        self.chores = (presence.has_study, self._sweep, lambda: bundles.publish(line.redis, settings.home))
        self.line, self.ended = line, threading.Event()

    def run(self) -> None:
        said = set()
        while not self.ended.wait(0.5):
            for chore in self.chores:
                try:
                    chore()
                except RedisError:
                    break
                except Exception as error:
                    if (trouble := for_the_log(error)) not in said:
                        said.add(trouble)
                        print(trouble, file=sys.stderr, flush=True)

    def _sweep(self) -> None:
        if self.line.redis.set(
            "seesay:swept", 1, px=900, nx=True
        ):  # Once, however many web processes there are.
            self.line.sweep()
