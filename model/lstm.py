"""LSTM+CNN, from Avi Singh's "Deep Learning for Visual Question Answering".

docs/training.md lists where this departs from the paper.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.vgg import FEATURES
from model.vocabulary import PADDING

STATE = 512
HIDDEN = 1024

# 4,096 photo inputs at full strength would drown the 512 of the question.
PHOTO_WEIGHT = 0.1
QUESTION_WEIGHT = 2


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
        return (_evened(features) - self.mean) * (PHOTO_WEIGHT / self.spread)


def _evened(features: Tensor) -> Tensor:
    return functional.normalize(features.float().sqrt())


class LstmCnn(nn.Module):
    def __init__(self, word_vectors: Tensor, answers: int) -> None:
        super().__init__()
        # Frozen, so that words met in training stay comparable with those that were not.
        self.words = nn.Embedding.from_pretrained(word_vectors, freeze=True)
        self.lstm = nn.LSTM(word_vectors.shape[1], STATE, batch_first=True)
        self.photo = PhotoInput()
        # The first hidden layer over the concatenation, kept as its two halves.
        self.from_question = nn.Linear(STATE, HIDDEN)
        self.from_photo = nn.Linear(FEATURES, HIDDEN, bias=False)
        self.head = nn.Sequential(
            nn.Tanh(), nn.Dropout(0.5), nn.Linear(HIDDEN, HIDDEN), nn.Tanh(), nn.Dropout(0.5)
        )
        self.output = nn.Linear(HIDDEN, answers)

    def forward(self, words: Tensor, features: Tensor) -> Tensor:
        """[question, word] numbers and [question, FEATURES] to [question, answer]."""
        return self._logits(self._question(words) + self._photo(features))

    def with_and_without_photo(self, words: Tensor, features: Tensor) -> Tensor:
        """[2, question, answer]: logits for these photos, and for the average one, which is zero."""
        question = self._question(words)
        return self._logits(torch.stack([question + self._photo(features), question]))

    def _question(self, words: Tensor) -> Tensor:
        states, _ = self.lstm(functional.dropout(self.words(words), 0.2, self.training))
        last = states[torch.arange(len(words)), (words != PADDING).sum(1) - 1]
        hidden: Tensor = self.from_question(last * QUESTION_WEIGHT)
        return hidden

    def _photo(self, features: Tensor) -> Tensor:
        inputs = self.photo(features).to(self.from_photo.weight.dtype)
        hidden: Tensor = self.from_photo(functional.dropout(inputs, 0.75, self.training))
        return hidden

    def _logits(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self.output(self.head(hidden))
        return logits


class SharedMeaning(nn.Module):
    """Adds to each answer's output weights a projection of its word vector, so that a rare answer
    learns from those that mean much the same. After training the sum is stored as plain weights."""

    meanings: Tensor

    def __init__(self, meanings: Tensor) -> None:
        super().__init__()
        self.register_buffer("meanings", functional.normalize(meanings))
        self.projection = nn.Linear(HIDDEN, meanings.shape[1], bias=False)

    def forward(self, own: Tensor) -> Tensor:
        return own + self.meanings @ self.projection.weight
