"""Turns a Network into an OpenVINO model for this CPU, with its weights in 8 bits.

It runs as a process of its own, as tracing keeps gigabytes."""

import pickle
import sys
import warnings
from collections.abc import Sequence

import openvino
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.study.smol.networks import Network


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
    load, example, options, path = pickle.load(sys.stdin.buffer)
    network = openvino.Core().compile_model(converted(load(), example), "CPU", options)
    path.write_bytes(network.export_model().getbuffer())
