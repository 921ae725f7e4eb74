"""The glance's work as a first draft would do it: float32 PyTorch, with every default."""

import io
from collections.abc import Iterable, Sequence
from copy import deepcopy

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models import vgg16

from model import hub
from model.lessons import Batch
from model.networks.classifier import HIDDEN
from model.networks.lstm import STATE
from model.photo import SIDE
from model.vgg import FEATURES, normalised


def plain_vgg() -> nn.Module:
    """torchvision's own network, up to the second dense layer."""
    dense = {"pre_logits.fc1": "classifier.0", "pre_logits.fc2": "classifier.3", "head.fc": "classifier.6"}
    state = load_file(hub.fetch(hub.VGG))
    for stored, name in dense.items():
        state[f"{name}.weight"] = state.pop(f"{stored}.weight").flatten(1)
        state[f"{name}.bias"] = state.pop(f"{stored}.bias")
    with torch.device("meta"):
        network: nn.Module = vgg16(init_weights=False)
    network.to_empty(device="cpu").load_state_dict(state)
    network.classifier = network.get_submodule("classifier")[:5]  # type: ignore[index]
    return network.eval().requires_grad_(False)


class PlainLstm(nn.Module):
    """The layers of the `lstm` bundle."""

    def __init__(self, words: int, answers: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, width).requires_grad_(False)
        self.lstm = nn.LSTM(width, STATE, batch_first=True)
        self.head = nn.Sequential(
            *(nn.Dropout(), nn.Linear(STATE + FEATURES, HIDDEN), nn.Tanh()),
            *(nn.Dropout(), nn.Linear(HIDDEN, HIDDEN), nn.Tanh()),
            *(nn.Dropout(), nn.Linear(HIDDEN, answers)),
        )

    def forward(self, words: Tensor, features: Tensor) -> Tensor:
        logits: Tensor = self.head(torch.cat([self.lstm(self.words(words))[0][:, -1], features.float()], 1))
        return logits


@torch.inference_mode()
def plain_features(vgg: nn.Module, photos: Sequence[bytes]) -> Tensor:
    pixels = [np.array(Image.open(io.BytesIO(photo)).convert("RGB").resize((SIDE, SIDE))) for photo in photos]
    features: Tensor = vgg(normalised(torch.from_numpy(np.stack(pixels))).contiguous())
    return features


@torch.inference_mode()
def plain_candidates(lstm: PlainLstm, features: Tensor, question: str) -> list[int]:
    words = torch.arange(len(question.split()))[None]
    return list(lstm.eval()(words, features)[0].softmax(0).argsort(descending=True).tolist())


def plain_epoch(lstm: PlainLstm, batches: Iterable[Batch], taught: bool) -> None:
    """Seesay's recipe is `taught`: the network also learns from its own running average."""
    optimiser, teacher = (
        torch.optim.AdamW(lstm.train().parameters()),
        deepcopy(lstm).eval().requires_grad_(False),
    )
    for (words, features, _), shares in batches:
        optimiser.zero_grad()
        targets = shares + teacher(words, features).softmax(1) if taught else shares
        nn.functional.cross_entropy(lstm(words, features), targets).backward()
        optimiser.step()
        for average, latest in zip(teacher.parameters(), lstm.parameters(), strict=True) if taught else ():
            average.lerp_(latest.detach(), 0.01)
