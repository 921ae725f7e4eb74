"""A photo under study. Each costly thing is worked out when first needed, and then kept."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PIL import Image

from model.photo import Pixels, picture_from
from model.study import checking, colours, medicine
from model.study.barcodes import find_barcodes
from model.study.chat import Chat
from model.study.notes import Notes
from model.study.proposer import Proposer
from model.study.reader import Reader
from model.study.reading import Line
from model.study.smol.reasoner import Sight
from model.study.smol.tree import Memory
from model.study.view import orders, prompt_text, shrunk, view


@dataclass
class Scene:
    picture: bytes
    notes: Notes
    chat: Chat
    proposer: Proposer | None
    """None for a model that has not been fitted."""
    _doubts: dict[Line, checking.Doubt | None] = field(default_factory=dict)
    # Not cached properties, which in Python 3.11 are worked out one at a time across all scenes.
    _sight: Sight | None = None
    _memory: Memory | None = None

    @classmethod
    def of(cls, picture: bytes, reader: Reader, chat: Chat, proposer: Proposer | None) -> "Scene":
        """With its text and barcodes read, and no advice yet."""
        (image := picture_from(picture)).load()
        with ThreadPoolExecutor(1) as helper:  # Much of the work on a large photo can use only one core.
            small, barcodes = helper.submit(shrunk, image), helper.submit(find_barcodes, image)
            scene = cls(picture, Notes(reader.read(image), tuple(barcodes.result())), chat, proposer)
        scene.view = view(small.result(), image.size, scene.notes.reading)  # Spares a second decoding.
        return scene

    def prepare(self) -> None:
        if self.proposer:
            _ = self.memory

    def reply(self, request: str, most_tokens: int) -> Generator[str, None, None]:
        if self.proposer:
            return self.proposer.reasoner.write(self.memory, request, most_tokens)
        return self.chat.reply(self.view, request, most_tokens)

    @cached_property
    def view(self) -> Image.Image:
        image = picture_from(self.picture)
        return view(shrunk(image), image.size, self.notes.reading)

    @property
    def sight(self) -> Sight:
        assert self.proposer
        self._sight = self._sight or self.proposer.reasoner.see(self.view)
        return self._sight

    @property
    def memory(self) -> Memory:
        assert self.proposer
        if self._memory is None:
            self._memory = self.proposer.remember(self.sight, prompt_text(self.notes.reading))
        return self._memory

    @cached_property
    def lines(self) -> list[Line]:
        """Those that an answer may rest on."""
        hidden = orders(self.notes.reading)
        return [line for line in self.notes.reading.legible if line not in hidden]

    @cached_property
    def colours(self) -> colours.Colours:
        return colours.sampled(self.view)

    @cached_property
    def is_medicine(self) -> bool:
        return medicine.is_on_label(self.notes.reading.lines)

    def doubt(self, *lines: Line) -> checking.Doubt | None:
        """Why these lines cannot be called sure, if they cannot."""
        if not self.proposer:
            return "unmeasured"
        if plain := next(filter(None, map(checking.plain_doubt, lines)), None):
            return plain
        pixels: Pixels | None = None  # Too large to keep.
        for line in lines:
            if line not in self._doubts:
                pixels = np.asarray(picture_from(self.picture)) if pixels is None else pixels
                self._doubts[line] = checking.closer_doubt(line, pixels, self.chat)
            if self._doubts[line]:
                return self._doubts[line]
        return None
