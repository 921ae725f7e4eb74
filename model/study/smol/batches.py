"""Runs a Network for several threads at once. On a GPU, launching its many small kernels costs more
than running them, so the calls that are waiting go as one batch, replayed from a CUDA graph."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from threading import Lock
from typing import Any

import torch
from torch import Tensor

from model.study.smol.networks import Network

MOST_CALLS = 8
SIZES = (16, 64, 256, 512)
"""A graph has fixed shapes, so each size that varies is padded to one of these."""
MOST_GRAPHS = 48
"""Each keeps its inputs and outputs. Shapes that come after these run without one."""
_RECORDING = Lock()
"""A process can record one graph at a time."""


class Graph:
    def __init__(
        self, network: Network, inputs: Sequence[Tensor], pool: Any, stream: torch.cuda.Stream
    ) -> None:
        self.inputs, self.graph = [torch.zeros_like(each) for each in inputs], torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):  # Libraries set themselves up on first use, which cannot be recorded.
            network(*self.inputs)
        with _RECORDING, torch.cuda.graph(self.graph, pool, stream, capture_error_mode="thread_local"):
            self.outputs: Sequence[Tensor] = network(*self.inputs)

    def __call__(self, *inputs: Tensor) -> Sequence[Tensor]:
        for place, each in zip(self.inputs, inputs, strict=True):
            place.copy_(each)
        self.graph.replay()
        for place in self.inputs:
            place.zero_()  # The photo may be deleted.
        return self.outputs


class Shared:
    def __init__(self, network: Network) -> None:
        self.network, self.weight = network, next(network.parameters())
        self.waiting: deque[tuple[Sequence[Tensor], Future[list[Tensor]]]] = deque()
        self.turn = Lock()
        self.graphs: dict[tuple[torch.Size, ...], Graph] = {}
        # Graphs run one at a time and their outputs are copied, so they can share their memory.
        self.common = (torch.cuda.graph_pool_handle(), torch.cuda.Stream()) if self.weight.is_cuda else None

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        """Whichever thread has the turn does the work of all that are waiting."""
        outputs: Future[list[Tensor]] = Future()
        self.waiting.append((inputs, outputs))
        with self.turn:
            while not outputs.done():
                calls = [self.waiting.popleft() for _ in range(min(len(self.waiting), MOST_CALLS))]
                try:
                    for (_, future), found in zip(calls, self.run([call[0] for call in calls]), strict=True):
                        future.set_result(found)
                except BaseException as error:  # Each caller must hear of it, or would wait for ever.
                    for future in (future for _, future in calls if not future.done()):
                        future.set_exception(error)
        return outputs.result()

    @torch.no_grad()
    def run(self, calls: Sequence[Sequence[Tensor]]) -> list[list[Tensor]]:
        takes, gives = self.network.takes, self.network.gives
        sizes = [
            {
                a: n
                for axes, each in zip(takes, call, strict=True)
                for a, n in zip(axes, each.shape, strict=True)
            }
            for call in calls
        ]
        most = {axis: max(each[axis] for each in sizes) for axis in sizes[0].keys() - {"."}}
        padded = {axis: next((size for size in SIZES if size >= n), n) for axis, n in most.items()}
        count = 1 << (len(calls) - 1).bit_length()
        inputs = []
        for axes, column in zip(takes, zip(*calls, strict=True), strict=True):
            shape = (padded.get(axis, size) for axis, size in zip(axes, column[0].shape, strict=True))
            dtype = (self.weight if column[0].is_floating_point() else column[0]).dtype
            inputs.append(self.weight.new_zeros((count, *shape), dtype=dtype))
            for place, each in zip(inputs[-1], column, strict=False):
                place[tuple(map(slice, each.shape))] = each
        shapes = tuple(each.shape for each in inputs)
        usual = all(size in SIZES for size in padded.values())
        if self.common and usual and shapes not in self.graphs and len(self.graphs) < MOST_GRAPHS:
            self.graphs[shapes] = Graph(self.network, inputs, *self.common)
        outputs = self.graphs.get(shapes, self.network)(*inputs)
        found = [
            [
                output[row][tuple(slice(None if axis == "." else own[axis]) for axis in axes)].clone()
                for axes, output in zip(gives, outputs, strict=True)
            ]
            for row, own in enumerate(sizes)
        ]
        for output in outputs:
            output.zero_()  # A graph keeps these too.
        return found
