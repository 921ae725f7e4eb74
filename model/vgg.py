"""VGG-16, frozen: a photo's pixels in, its last convolutional map and its 4,096 activations out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from model import hub
from model.derived import derived
from model.device import cpu_has
from model.faults import find_fault
from model.photo import Pixels
from model.regions import REGIONS, regions_of

FEATURES = 4096
Features = NDArray[np.float16]


@dataclass(frozen=True)
class Look:
    """All that the glance takes from a photo."""

    features: Features
    fault: str | None
    regions: Features | None = None
    """[REGIONS, REGION], row by row. Only attention reads them."""


BLOCKS = ((3, 64, 64), (64, 128, 128), (128, 256, 256, 256), (256, 512, 512, 512), (512, 512, 512, 512))
"""The channels before and after each convolution, between poolings."""
MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
SPREAD = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)

# Whole numbers need each layer's range. The input's follows from MEAN and SPREAD; the others are
# each convolution's largest output over 100 VQA and VizWiz training photos, for these weights.
INPUT_PEAK = 2.65
PEAKS = (18.6, 40.3, 59.7, 78.9, 104.8, 122.1, 189.3, 160.1, 107.1, 92.2, 61.4, 51.3, 40.4)
PEAKS_WEIGHTS = "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8"


class Vgg:
    """The network, in the fastest arithmetic that the device has."""

    def __init__(self, weights: Path, digest: str, device: torch.device) -> None:
        convolutions, dense = load_layers(weights)
        self.device = device
        if device.type == "cuda":
            self.dtype = torch.float16
            self.network = nn.Sequential(convolutions, nn.Flatten(), dense[0], nn.ReLU(), dense[1], nn.ReLU())
            self.network.to(device, self.dtype)
        else:
            self.dtype = torch.float32
            whole = cpu_has("avx2") and digest == PEAKS_WEIGHTS
            # Without VNNI, pairs of products are summed in 16 bits, so the weights give up one of theirs.
            largest = 127 if cpu_has("avx512_vnni", "avx_vnni") else 63
            self.network = nn.Sequential(
                WholeNumberConvolutions(convolutions, largest) if whole else convolutions,
                nn.Flatten(),
                *(SparseDense(layer, (digest, number)) for number, layer in enumerate(dense)),
            )
        self.network.to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, photos: Sequence[Pixels], regions: bool = False) -> list[Look]:
        pixels = torch.from_numpy(np.stack(photos)).to(self.device)
        maps = self.network[0](normalised(pixels).to(self.dtype))
        features = self.network[1:](maps).half().cpu().numpy()
        grids = map(regions_of, maps.flatten(2).mT.float().cpu().numpy(), photos) if regions else repeat(None)
        return list(map(Look, features, map(find_fault, photos), grids))


def normalised(pixels: Tensor) -> Tensor:
    """[photo, y, x, colour] bytes to [photo, colour, y, x] as VGG was trained on them."""
    return (pixels.permute(0, 3, 1, 2) / 255 - MEAN.to(pixels.device)) / SPREAD.to(pixels.device)


def load_layers(weights: Path) -> tuple[nn.Sequential, list[nn.Linear]]:
    """The convolutions and the two dense layers, which the hub's file stores as convolutions too.
    torchvision could build them, but takes two seconds to import."""
    convolutions = nn.Sequential()
    with torch.device("meta"):
        for block in BLOCKS:
            for inputs, outputs in pairwise(block):
                convolutions.extend([nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)])
            convolutions.append(nn.MaxPool2d(2))
        dense = [nn.Linear(inputs, FEATURES) for inputs in (BLOCKS[-1][-1] * REGIONS, FEATURES)]
    with hub.loading(weights, "VGG-16"):
        state = load_file(weights)
    parts = nn.ModuleDict(
        {"features": convolutions, "pre_logits": nn.ModuleDict({"fc1": dense[0], "fc2": dense[1]})}
    )
    shaped = {name: state[name].view(values.shape) for name, values in parts.state_dict().items()}
    parts.requires_grad_(False).load_state_dict(shaped, assign=True)
    return convolutions, dense


class WholeNumberConvolutions(nn.Module):
    """The convolutions in 8 bits through oneDNN: twice as fast as bfloat16."""

    def __init__(self, features: nn.Sequential, largest: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        self.step, zero, peaks = INPUT_PEAK / 127, 128, iter(PEAKS)
        for layer in features:
            if isinstance(layer, nn.Conv2d):
                step = next(peaks) / 255
                self.layers.append(WholeNumberConvolution(layer, largest, self.step, zero, step))
                self.step, zero = step, 0
            elif isinstance(layer, nn.MaxPool2d):
                self.layers.append(Halve())

    def forward(self, pixels: Tensor) -> Tensor:
        levels: Tensor = self.layers((pixels * (127 / INPUT_PEAK) + 128).round().to(torch.uint8))
        return levels * self.step


class WholeNumberConvolution(nn.Module):
    """A 3 by 3 convolution and its ReLU on bytes, where a byte stands for (byte - zero) * step."""

    def __init__(self, layer: nn.Conv2d, largest: int, step: float, zero: int, output_step: float) -> None:
        super().__init__()
        steps = layer.weight.abs().amax((1, 2, 3)) / largest
        levels = (layer.weight / steps.view(-1, 1, 1, 1)).round().to(torch.int8)
        shape = ([1, 1], [1, 1], [1, 1], 1)  # stride, padding, dilation, groups
        packed = torch.ops.onednn.qconv_prepack(levels, steps, step, zero, *shape)
        zeros = torch.zeros(len(steps), dtype=torch.long)
        bias = torch.clone(layer.get_parameter("bias"))
        self.arguments = (step, zero, packed, steps, zeros, bias, *shape, output_step, 0)

    def forward(self, levels: Tensor) -> Tensor:
        output: Tensor = torch.ops.onednn.qconv_pointwise(levels, *self.arguments, None, "relu", [], "")
        return output


class Halve(nn.Module):
    """2 by 2 max pooling, which torch's own layer does slowly on bytes."""

    def forward(self, levels: Tensor) -> Tensor:
        rows = torch.maximum(levels[:, :, ::2], levels[:, :, 1::2])
        return torch.maximum(rows[..., ::2], rows[..., 1::2])


class SparseDense(nn.Module):
    """A dense layer and its ReLU. Reading the weights is the whole cost on a CPU, and most inputs
    are zero after a ReLU, so only the rows of the others are read."""

    def __init__(self, layer: nn.Linear, source: object) -> None:
        super().__init__()

        def write(out: Path) -> None:
            save_file({"rows": layer.weight.half().t().contiguous()}, out / hub.WEIGHTS)

        path = derived("dense", source, write) / hub.WEIGHTS
        with hub.loading(path, "a layer of VGG-16"):
            self.rows = load_file(path)["rows"]  # Mapped, so workers share it.
        self.bias = layer.bias.clone()

    def forward(self, inputs: Tensor) -> Tensor:
        photo, row = inputs.nonzero(as_tuple=True)
        starts = torch.searchsorted(photo.contiguous(), torch.arange(len(inputs)))
        sums = nn.functional.embedding_bag(
            row, self.rows, starts, mode="sum", per_sample_weights=inputs[photo, row].half()
        )
        return (sums + self.bias).relu()
