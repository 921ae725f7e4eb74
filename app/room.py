"""Something of the web process's that is in short supply, shared among the clients' addresses."""

from collections import Counter
from threading import Lock

from model.sentences import Refusal


class Room:
    def __init__(self, most: int, most_each: int) -> None:
        self.most, self.most_each = most, most_each
        self.taken: Counter[str] = Counter()
        self.lock = Lock()

    def take(self, address: str, size: int = 1) -> None:
        with self.lock:
            if self.taken.total() + size > self.most:
                raise Refusal("busy")
            if self.taken[address] + size > self.most_each:
                raise Refusal("too_much")
            self.taken[address] += size

    def give_back(self, address: str, size: int = 1) -> None:
        with self.lock:
            self.taken -= Counter({address: size})
