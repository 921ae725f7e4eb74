"""What the networks have in common."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.vgg import FEATURES
from model.vocabulary import PADDING

# 4,096 photo inputs at full strength would drown the question's few hundred.
PHOTO_WEIGHT = 0.1
QUESTION_WEIGHT = 2


class AnswerNetwork(nn.Module):
    """Scores every listed answer, given [question, word] numbers, [question, FEATURES] and, if it
    attends, [question, region, REGION]. `forward` gives [question, answer] logits."""

    attends = False

    def __init__(self, word_vectors: Tensor) -> None:
        super().__init__()
        # Frozen, so that words met in training stay comparable with those that were not.
        self.words = nn.Embedding.from_pretrained(word_vectors, freeze=True)

    @property
    def outputs(self) -> dict[str, nn.Linear]:
        """The layers that have a row for each answer."""
        layers = ((name, layer) for name, layer in self.named_modules() if isinstance(layer, nn.Linear))
        return {name: layer for name, layer in layers if name.endswith("output")}

    def centre(self, features: Tensor, regions: Tensor | None) -> None:
        """Learns what an average photo is from these."""

    def consider(
        self, words: Tensor, features: Tensor, regions: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        """[2, question, answer] logits, for these photos and for the average one, and any
        [question, region] attention."""
        raise NotImplementedError

    def vectors(self, words: Tensor) -> Tensor:
        return dropped(self.words(words), 0.2, self.training)


class PhotoInput(nn.Module):
    """Evens out VGG's activations, and centres them on the average training photo."""

    mean: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(FEATURES))
        self.register_buffer("spread", torch.ones(()))

    def fit(self, features: Tensor) -> None:
        evened = _evened(features)
        self.mean = evened.mean(0)
        self.spread = (evened - self.mean).std().clamp(min=1e-4)

    def forward(self, features: Tensor) -> Tensor:
        return ((_evened(features) - self.mean) * (PHOTO_WEIGHT / self.spread)).to(self.mean.dtype)


def _evened(features: Tensor) -> Tensor:
    return functional.normalize(features.float().sqrt())


class SharedMeaning(nn.Module):
    """Adds to each answer's output weights a projection of its word vector, so that a rare answer
    learns from those that mean much the same. After training the sum is stored as plain weights."""

    meanings: Tensor

    def __init__(self, meanings: Tensor, width: int) -> None:
        super().__init__()
        self.register_buffer("meanings", functional.normalize(meanings))
        self.projection = nn.Linear(width, meanings.shape[1], bias=False)

    def forward(self, own: Tensor) -> Tensor:
        return own + self.meanings @ self.projection.weight


def last_state(lstm: nn.LSTM, vectors: Tensor, words: Tensor) -> Tensor:
    states: Tensor = lstm(vectors)[0]
    return states[torch.arange(len(words)), (words != PADDING).sum(1) - 1] * QUESTION_WEIGHT


def dropped(values: Tensor, share: float, training: bool) -> Tensor:
    """Dropout from random bytes, eight to a draw. On a CPU, torch's own takes longer than the layers."""
    if not training:
        return values
    draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device).random_(
        -(2**63), None
    )
    kept = draws.view(torch.uint8)[: values.numel()].view(values.shape) >= (bar := round(256 * share))
    return values * kept * (256 / (256 - bar))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropped(input, self.p, self.training)
