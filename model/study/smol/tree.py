"""Many continuations of one prompt in a single pass of a language model.

Each token sees only its own ancestors, so a question and all its candidate answers share one
sequence, and reading the weights, which is most of the cost on a CPU, is paid once."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from model.steps import step
from model.study.smol.networks import Run

Tokens = tuple[int, ...]
"""The number of a root, then tokens."""
Memory = Tensor
"""[each layer's keys and then its values, head, token, width]: what a language model keeps of a prompt."""

ROOM = 32
"""The past grows in steps of this many tokens, since a runtime is quickest on a shape that it has seen."""


class Tree:
    def __init__(self, decode: Run, roots: Sequence[Memory], adapted: bool = False) -> None:
        self.decode, self.adapted = decode, torch.tensor([adapted])
        self.past = torch.cat(list(roots), 2) if len(roots) > 1 else roots[0]
        self.length = self.past.shape[2]
        self.fresh: Memory | None = None
        spans = pairwise(accumulate((root.shape[2] for root in roots), initial=0))
        self.visible: dict[Tokens, list[int]] = {(root,): [*range(*span)] for root, span in enumerate(spans)}
        self.next: dict[Tokens, Tensor] = {}

    def after(self, paths: Sequence[Tokens]) -> Tensor:
        """[path, token]: the log probability of each next token."""
        if wanted := [path for path in dict.fromkeys(paths) if path not in self.next]:
            self._grow(wanted)
        return torch.stack([self.next[path] for path in paths])

    def chances(self, endings: Sequence[tuple[Tokens, Tokens]]) -> Tensor:
        """[ending]: for each prompt and the tokens that end it, their log probability."""
        steps = [[(prompt + tail[:at], token) for at, token in enumerate(tail)] for prompt, tail in endings]
        rows = {path: row for row, path in enumerate({path: None for each in steps for path, _ in each})}
        after = self.after(list(rows))
        flat = [pair for each in steps for pair in each]
        picked = after[[rows[path] for path, _ in flat], [token for _, token in flat]]
        return torch.stack([part.sum() for part in picked.split([len(each) for each in steps])])

    def cut_back(self, path: Tokens) -> None:
        """Forgets what the last pass added after this path, where it added a single branch."""
        assert self.fresh is not None
        self.fresh = self.fresh[:, :, : self.visible[path][-1] + 1 - self.length]
        self.visible = {stem: seen for stem, seen in self.visible.items() if stem == path[: len(stem)]}
        self.next.clear()

    def _grow(self, wanted: list[Tokens]) -> None:
        step()
        self._keep_fresh()
        stems = dict.fromkeys(path[:length] for path in wanted for length in range(2, len(path) + 1))
        new = [path for path in stems if path not in self.visible or path in wanted]
        sees = np.zeros((len(new), self.length + len(new)), bool)
        for row, path in enumerate(new):
            self.visible[path] = [*self.visible[path[:-1]], self.length + row]
            sees[row, self.visible[path]] = True
        chances, self.fresh = self.decode(
            torch.tensor([path[-1] for path in new]),
            torch.from_numpy(sees.sum(1) - 1),
            functional.pad(torch.from_numpy(sees[:, : self.length]), (0, self.past.shape[2] - self.length)),
            torch.from_numpy(sees[:, self.length :]),
            self.past,
            torch.tensor([new.index(path) for path in wanted]),
            self.adapted,
        )
        self.next.update(zip(wanted, chances, strict=True))

    def _keep_fresh(self) -> None:
        """Only once another pass needs it. A root has no room to spare, so it is never written to."""
        if self.fresh is not None:
            start, self.length = self.length, self.length + self.fresh.shape[2]
            if (short := self.length - self.past.shape[2]) > 0:
                self.past = functional.pad(self.past.to(self.fresh), (0, 0, 0, short + -self.length % ROOM))
            self.past[:, :, start : self.length], self.fresh = self.fresh, None
