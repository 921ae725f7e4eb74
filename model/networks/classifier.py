"""The head that Avi Singh's "Deep Learning for Visual Question Answering" puts on each of its models."""

import torch
from torch import Tensor, nn

from model.networks.parts import AnswerNetwork, Dropout, PhotoInput, dropped
from model.vgg import FEATURES

HIDDEN = 1024


class Classifier(AnswerNetwork):
    """Two tanh layers over a question vector and a photo vector, concatenated."""

    sees = True

    def __init__(self, word_vectors: Tensor, answers: int, question_width: int) -> None:
        super().__init__(word_vectors)
        # The first layer over the concatenation, kept as its two halves.
        self.from_question = nn.Linear(question_width, HIDDEN)
        if self.sees:
            self.photo = PhotoInput()
            self.from_photo = nn.Linear(FEATURES, HIDDEN, bias=False)
        self.head = nn.Sequential(nn.Tanh(), Dropout(0.5), nn.Linear(HIDDEN, HIDDEN), nn.Tanh(), Dropout(0.5))
        self.output = nn.Linear(HIDDEN, answers)

    def question(self, words: Tensor) -> Tensor:
        raise NotImplementedError

    def centre(self, features: Tensor, regions: Tensor | None) -> None:
        if self.sees:
            self.photo.fit(features)

    def forward(self, words: Tensor, features: Tensor, regions: None = None) -> Tensor:
        return self._logits(self.from_question(self.question(words)) + self._photo(features))

    def consider(self, words: Tensor, features: Tensor, regions: Tensor | None) -> tuple[Tensor, None]:
        question = self.from_question(self.question(words))
        return self._logits(torch.stack([question + self._photo(features), question])), None

    def _photo(self, features: Tensor) -> Tensor | float:
        return self.from_photo(dropped(self.photo(features), 0.75, self.training)) if self.sees else 0

    def _logits(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self.output(self.head(hidden))
        return logits
