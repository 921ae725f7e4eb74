"""LSTM+CNN, and the same without the photo."""

from torch import Tensor, nn

from model.networks.classifier import Classifier
from model.networks.parts import last_state

STATE = 512


class LstmCnn(Classifier):
    def __init__(self, word_vectors: Tensor, answers: int) -> None:
        super().__init__(word_vectors, answers, STATE)
        self.lstm = nn.LSTM(word_vectors.shape[1], STATE, batch_first=True)

    def question(self, words: Tensor) -> Tensor:
        return last_state(self.lstm, self.vectors(words), words)


class LanguageOnly(LstmCnn):
    sees = False
