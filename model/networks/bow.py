"""BOW+CNN: the question is the sum of its word vectors."""

from torch import Tensor

from model.networks.classifier import Classifier

# Brings the sum of a usual question to about the size of one word.
SUM_WEIGHT = 0.3


class BowCnn(Classifier):
    def __init__(self, word_vectors: Tensor, answers: int) -> None:
        super().__init__(word_vectors, answers, word_vectors.shape[1])

    def question(self, words: Tensor) -> Tensor:
        return self.vectors(words).sum(1) * SUM_WEIGHT
