"""What is timed, and a place for the times."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from PIL import Image

from benchmarks.timing import encoded, milliseconds, report
from model.datasets import read_split
from model.example import Example


@dataclass
class Bench:
    data: Path
    count: int
    peer_count: int
    llama: Path | None
    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    @cached_property
    def examples(self) -> list[Example]:
        """Validation photos, spread over the split, each with a question that people could answer."""
        photos = [*{each.photo: each for each in read_split(self.data, "val") if each.answerable}.values()]
        return photos[:: max(1, len(photos) // self.count)][: self.count]

    def photos(self, side: int, form: str = "JPEG", count: int | None = None) -> list[bytes]:
        return [encoded(Image.open(each.photo).convert("RGB"), side, form) for each in self.examples[:count]]

    def is_peers_turn(self, number: int) -> bool:
        """Peers are slow, so they get a few of the photos, spread over the run to meet the same noise."""
        return number * self.peer_count % self.count < self.peer_count

    def time(self, name: str, work: Callable[..., object], *arguments: object) -> None:
        self.times[name].append(milliseconds(lambda: work(*arguments)))

    def medians(self) -> dict[str, float]:
        """Reports what has been timed, and starts afresh."""
        found = {name: report(name, times) for name, times in self.times.items() if times}
        self.times.clear()
        return found
