"""Many continuations of one prompt in a single pass of a language model.

Each token sees only its own ancestors, so a question and all its candidate answers share one
sequence, and reading the weights, which is most of the cost on a CPU, is paid once."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

Tokens = tuple[int, ...]
"""The number of a root, then tokens."""
Memory = Tensor
"""[layer, (key, value), 1, head, token, width]: what a language model keeps of a prompt."""


class Tree:
    def __init__(self, network: Any, roots: Sequence[Memory]) -> None:
        self.network = network
        self.cache = DynamicCache([(keys, values) for keys, values in torch.cat(list(roots), -2)])
        spans = pairwise(accumulate((root.shape[-2] for root in roots), initial=0))
        self.visible: dict[Tokens, list[int]] = {(root,): [*range(*span)] for root, span in enumerate(spans)}
        self.states: dict[Tokens, Tensor] = {}

    def after(self, paths: Sequence[Tokens]) -> Tensor:
        """[path, token]: the log probability of each next token."""
        self._grow(path[:length] for path in paths for length in range(2, len(path) + 1))
        logits: Tensor = self.network.get_output_embeddings()(torch.stack([self.states[p] for p in paths]))
        return logits.float().log_softmax(1)

    def chances(self, endings: Sequence[tuple[Tokens, Tokens]]) -> Tensor:
        """[ending]: for each prompt and the tokens that end it, their log probability."""
        steps = [[(prompt + tail[:at], token) for at, token in enumerate(tail)] for prompt, tail in endings]
        rows = {path: row for row, path in enumerate({path: None for each in steps for path, _ in each})}
        after = self.after(list(rows))
        flat = [step for each in steps for step in each]
        picked = after[[rows[path] for path, _ in flat], [token for _, token in flat]]
        return torch.stack([part.sum() for part in picked.split([len(each) for each in steps])])

    def _grow(self, paths: Iterable[Tokens]) -> None:
        new = [path for path in dict.fromkeys(paths) if path not in self.visible]
        if not new:
            return
        width, device = self.cache.get_seq_length(), self.network.device
        mask = torch.zeros(len(new), width + len(new), dtype=torch.bool)
        for row, path in enumerate(new):
            self.visible[path] = [*self.visible[path[:-1]], width + row]
            mask[row, self.visible[path]] = True
        output = self.network.get_decoder()(
            input_ids=torch.tensor([[path[-1] for path in new]], device=device),
            attention_mask=mask[None, None].to(device),
            position_ids=mask.sum(1)[None].to(device) - 1,
            cache=self.cache,
        )
        self.states.update(zip(new, output.last_hidden_state[0], strict=True))
