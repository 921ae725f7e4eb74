"""Runs a Network on a CPU through OpenVINO, with its weights in 8 bits.

OpenVINO picks the kernels for the processor at hand. With VNNI it also rounds each group of
activations to 8 bits as they come, on that group's own scale, so no ranges need measuring."""

import mmap
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import openvino
import torch
from torch import Tensor, nn
from torch.nn import functional

from model import hub
from model.problem import Problem
from model.study.smol.networks import Network, Run

GROUP = 64


def compiled(
    name: str, source: object, load: Callable[[], Network], example: Sequence[Tensor], exact: bool = False
) -> Run:
    """Converted once for each `source`, in a process of its own, as tracing keeps gigabytes. With `exact`,
    all but the dense layers stay in float32."""

    def write(out: Path) -> None:
        print(f"Preparing the reasoner's {name} for the CPU. This happens once.", file=sys.stderr, flush=True)
        order = pickle.dumps((load, example, out / "network.xml"))
        if subprocess.run([sys.executable, "-P", "-m", __name__], input=order).returncode:
            raise Problem(
                f"Could not prepare the reasoner. It needs 4 GB of memory, and 1 GB free in {out.parent}."
            )

    folder = hub.derived(name, (source, openvino.__version__), write)
    try:
        return Compiled(folder / "network.xml", example, exact)
    except (OSError, RuntimeError, ValueError) as error:
        raise Problem(f"{folder} does not load. {hub.start_afresh(folder)}") from error


class Compiled:
    def __init__(self, path: Path, example: Sequence[Tensor], exact: bool) -> None:
        options = {
            "INFERENCE_NUM_THREADS": torch.get_num_threads(),
            "ENABLE_CPU_PINNING": False,  # Each worker would take the same cores.
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": GROUP,
        } | ({"INFERENCE_PRECISION_HINT": "f32"} if exact else {})
        with path.with_suffix(".bin").open("rb") as file:
            self.stored = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        core, weights = (
            openvino.Core(),
            openvino.Tensor(np.frombuffer(self.stored, np.uint8), shared_memory=True),
        )
        network = core.compile_model(core.read_model(path.read_bytes(), weights), "CPU", options)
        self.request, self.turn = network.create_infer_request(), Lock()
        # The first run rearranges the weights, and the stored ones can then leave memory.
        self(*example)
        self.stored.madvise(mmap.MADV_DONTNEED)

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        arrays = [each[None].contiguous().numpy() for each in inputs]
        with self.turn:
            return [
                torch.from_numpy(each[0]) for each in self.request.infer(arrays, share_inputs=True).values()
            ]


@torch.no_grad()
def converted(network: Network, example: Sequence[Tensor]) -> openvino.Model:
    for parent in list(network.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.Linear) or name == "words":
                setattr(parent, name, InBytes(layer))
    shapes = [
        [1, *(size if axis == "." else -1 for axis, size in zip(axes, each.shape, strict=True))]
        for axes, each in zip(network.takes, example, strict=True)
    ]
    batch = tuple(each[None].clone() for each in example)
    with warnings.catch_warnings(action="ignore"):  # That the sizes which are fixed will stay so.
        traced = torch.jit.trace(network.float().eval(), batch, check_trace=False)
        return openvino.convert_model(traced, example_input=batch, input=shapes)


class InBytes(nn.Module):
    """A dense layer or a table whose rows are (byte - zero) * step, a form that OpenVINO keeps."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        weight = layer.get_parameter("weight").float()
        low, high = weight.amin(1, keepdim=True).clamp(max=0), weight.amax(1, keepdim=True).clamp(min=0)
        self.step = nn.Buffer(((high - low) / 255).clamp(min=1e-12))
        self.zero = nn.Buffer((-low / self.step).round().byte())
        self.levels = nn.Buffer((weight / self.step + self.zero).round().clamp(0, 255).byte())
        self.bias, self.is_table = getattr(layer, "bias", None), isinstance(layer, nn.Embedding)

    def forward(self, inputs: Tensor) -> Tensor:
        weight = (self.levels.float() - self.zero.float()) * self.step
        return (
            functional.embedding(inputs, weight)
            if self.is_table
            else functional.linear(inputs, weight, self.bias)
        )


if __name__ == "__main__":
    load, example, path = pickle.load(sys.stdin.buffer)
    openvino.save_model(converted(load(), example), path, compress_to_fp16=False)
