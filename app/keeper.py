"""The service's chores. They fall to the web part, as nobody can be waiting unless it is up."""

import sys
import threading

from redis import RedisError

from model.problem import Problem
from model.secrecy import for_the_log
from model.settings import Settings
from worker import bundles
from worker.connection import check_fit
from worker.line import Line
from worker.presence import Presence


class Keeper(threading.Thread):
    def __init__(self, line: Line, presence: Presence, settings: Settings) -> None:
        super().__init__(daemon=True)
        self.line, self.settings, self.ended = line, settings, threading.Event()
        self.chores = (presence.has_study, self._sweep, self._publish, self._check_redis)
        self.redis_is_fit = False
        """As of the last half second, which spares each upload the check."""

    def run(self) -> None:
        said = set()
        while not self.ended.wait(0.5):
            for chore in self.chores:
                try:
                    chore()
                except RedisError:
                    self.redis_is_fit = False
                    break
                except Exception as error:
                    if (trouble := for_the_log(error)) not in said:
                        said.add(trouble)
                        print(trouble, file=sys.stderr, flush=True)

    def _check_redis(self) -> None:
        try:
            check_fit(self.line.redis, self.settings)
        except Problem:
            self.redis_is_fit = False
            raise
        self.redis_is_fit = True

    def _publish(self) -> None:
        bundles.publish(self.line.redis, self.settings.home)

    def _sweep(self) -> None:
        # Once a second, however many web processes there are.
        if self.line.redis.set("seesay:swept", 1, px=900, nx=True):
            self.line.sweep()
