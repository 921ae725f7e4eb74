"""Runs a Network for several threads at once. On a GPU, launching its many small kernels costs more
than running them, so the calls that are waiting go as one batch, replayed from a CUDA graph."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from functools import lru_cache
from threading import Lock

import torch
from torch import Tensor

from model.study.smol.networks import Network

MOST_CALLS = 8
SIZES = (16, 64, 256, 512)
"""A graph has fixed shapes, so each size that varies is padded to one of these."""
MOST_GRAPHS = 48
_RECORDING = Lock()
"""A process can record one graph at a time."""

Layout = tuple[tuple[tuple[int, ...], torch.dtype], ...]


class Shared:
    def __init__(self, network: Network) -> None:
        self.network, self.device = network, next(network.parameters()).device
        self.waiting: deque[tuple[Sequence[Tensor], Future[list[Tensor]]]] = deque()
        self.turn = Lock()
        self.graph = lru_cache(MOST_GRAPHS)(self._graph)
        # Graphs run one at a time and their outputs are copied, so they can share their memory.
        self.pool = torch.cuda.graph_pool_handle() if self.device.type == "cuda" else None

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
                except Exception as error:
                    for _, future in calls:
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
            inputs.append(torch.zeros(count, *shape, dtype=column[0].dtype, device=self.device))
            for place, each in zip(inputs[-1], column, strict=False):
                place[tuple(map(slice, each.shape))] = each
        usual = self.pool and all(size in SIZES for size in padded.values())
        outputs = self._replay(inputs) if usual else self.network(*inputs)
        return [
            [
                output[row][tuple(slice(None if axis == "." else own[axis]) for axis in axes)].clone()
                for axes, output in zip(gives, outputs, strict=True)
            ]
            for row, own in enumerate(sizes)
        ]

    def _replay(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        graph, fixed, outputs = self.graph(tuple((tuple(each.shape), each.dtype) for each in inputs))
        for place, each in zip(fixed, inputs, strict=True):
            place.copy_(each)
        graph.replay()
        return outputs

    def _graph(self, layout: Layout) -> tuple[torch.cuda.CUDAGraph, list[Tensor], Sequence[Tensor]]:
        inputs = [torch.zeros(shape, dtype=dtype, device=self.device) for shape, dtype in layout]
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):  # Libraries set themselves up on first use, which cannot be recorded.
            self.network(*inputs)
        with _RECORDING, torch.cuda.graph(graph, self.pool, stream, capture_error_mode="thread_local"):
            outputs = self.network(*inputs)
        return graph, inputs, outputs
