"""The first paper's future work: the question chooses where in VGG's last convolutional map to look."""

import torch
from torch import Tensor, nn

from model.networks.parts import AnswerNetwork, Dropout, PhotoInput, dropped, last_state
from model.regions import CHANNELS, REGION, REGIONS, SHADES
from model.vgg import FEATURES
from model.vocabulary import PADDING

STATE = 256
HIDDEN = 512
GLIMPSES = 2
CHANNEL_WEIGHT = 0.25


class Attention(AnswerNetwork):
    """Three branches that fuse the question and the photo in different ways, and so make different
    mistakes. Each is trained to answer alone, and their logits are averaged."""

    attends = True
    mean: Tensor
    spread: Tensor

    def __init__(self, word_vectors: Tensor, answers: int) -> None:
        super().__init__(word_vectors)
        self.photo = PhotoInput()
        self.register_buffer("mean", torch.zeros(REGION))
        self.register_buffer("spread", torch.ones(REGION))
        self.branches = nn.ModuleList(kind(word_vectors.shape[1], answers) for kind in (Whole, Sum, Product))

    def centre(self, features: Tensor, regions: Tensor | None) -> None:
        assert regions is not None
        self.photo.fit(features)
        self.mean = regions.float().mean((0, 1))
        parts = (regions - self.mean).split([CHANNELS, SHADES], 2)
        self.spread = torch.cat([part.std().clamp(min=1e-4).expand(part.shape[2]) for part in parts])

    def forward(self, words: Tensor, features: Tensor, regions: Tensor) -> Tensor:
        """In training, [branch, question, answer]."""
        photo = self.photo(features)
        logits = torch.stack(
            [branch(*self._attend(branch, words, regions)[:-1], photo) for branch in self.branches]
        )
        return logits if self.training else logits.mean(0)

    def consider(self, words: Tensor, features: Tensor, regions: Tensor | None) -> tuple[Tensor, Tensor]:
        assert regions is not None
        photo, logits, maps = self.photo(features), [], []
        both = torch.tensor([1, 0]).to(photo).view(2, 1, 1)  # The average photo is zero.
        for branch in self.branches:
            state, bag, seen, attention = self._attend(branch, words, regions)
            logits.append(branch(state, bag, seen * both[..., None], photo * both))
            maps.append(attention)
        return torch.stack(logits).mean(0), torch.cat(maps, 1).mean(1)

    def _attend(self, branch: nn.Module, words: Tensor, regions: Tensor) -> tuple[Tensor, ...]:
        """The question as an LSTM's state and as a bag, then [question, glimpse, REGION] of what was
        seen, and [question, glimpse, region] of where."""
        assert isinstance(branch, Branch)
        vectors = self.vectors(words)
        state = last_state(branch.lstm, vectors, words)
        bag = vectors.sum(1) / (words != PADDING).sum(1, keepdim=True).sqrt().to(vectors)
        keys = branch.keys(torch.cat([state, bag / 2], 1)).unflatten(1, (GLIMPSES, CHANNELS + REGIONS))
        what, where = keys.split([CHANNELS, REGIONS], 2)
        regions = regions.to(keys.dtype)
        match = what @ regions[..., :CHANNELS].mT / (self.spread[0] * CHANNELS**0.5)
        attention = (match + where).softmax(2).to(keys.dtype)
        return state, bag, (attention @ regions - self.mean) / self.spread, attention


class Branch(nn.Module):
    def __init__(self, width: int, answers: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, STATE, batch_first=True)
        self.keys = nn.Linear(STATE + width, GLIMPSES * (CHANNELS + REGIONS))
        self.from_question = nn.Linear(STATE + width, HIDDEN)
        self.from_channels = nn.Linear(GLIMPSES * CHANNELS, HIDDEN, bias=False)
        self.wants_shades = nn.Linear(STATE, GLIMPSES * SHADES)
        self.from_shades = nn.Linear(GLIMPSES * SHADES, HIDDEN, bias=False)
        self.head = nn.Sequential(Dropout(0.5), nn.Linear(HIDDEN, HIDDEN), nn.Tanh(), Dropout(0.5))
        self.output = nn.Linear(HIDDEN, answers)

    def forward(self, state: Tensor, bag: Tensor, seen: Tensor, photo: Tensor) -> Tensor:
        channels, shades = (part.flatten(-2) for part in seen.split([CHANNELS, SHADES], -1))
        sight = self.from_channels(dropped(channels * CHANNEL_WEIGHT, 0.5, self.training))
        sight = sight + self.from_shades(
            dropped(shades, 0.1, self.training) * _gate(self.wants_shades(state))
        )
        question = self.from_question(torch.cat([state, 0.3 * bag], 1))
        logits: Tensor = self.output(self.head(self.fuse(question, state, sight, photo)))
        return logits

    def fuse(self, question: Tensor, state: Tensor, sight: Tensor, photo: Tensor) -> Tensor:
        raise NotImplementedError


class Sum(Branch):
    """Adds what was seen, so far as the question wants it."""

    def __init__(self, width: int, answers: int) -> None:
        super().__init__(width, answers)
        self.wants_sight = nn.Linear(STATE, HIDDEN)

    def fuse(self, question: Tensor, state: Tensor, sight: Tensor, photo: Tensor) -> Tensor:
        return torch.tanh(question + sight * _gate(self.wants_sight(state)))


class Whole(Sum):
    """Sees the photo as a whole too."""

    def __init__(self, width: int, answers: int) -> None:
        super().__init__(width, answers)
        self.from_photo = nn.Linear(FEATURES, HIDDEN, bias=False)

    def fuse(self, question: Tensor, state: Tensor, sight: Tensor, photo: Tensor) -> Tensor:
        return super().fuse(
            question, state, sight + self.from_photo(dropped(photo, 0.75, self.training)), photo
        )


class Product(Branch):
    def fuse(self, question: Tensor, state: Tensor, sight: Tensor, photo: Tensor) -> Tensor:
        return question.tanh() * (1 + sight.tanh())


def _gate(scores: Tensor) -> Tensor:
    return 2 * scores.sigmoid()
