"""A trained similarity model put to photos and text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from model.networks.dmsm import Dmsm
from model.similarity.spelling import Spelling, words_of
from model.vgg import Features
from model.vocabulary import padded

Vectors = NDArray[np.float32]
"""[row, WIDTH], each of length 1, so that a product of two is their relevance."""

BATCH = 1024

JEOPARDY_WEIGHT = 8  # Chosen on held-out training questions.


@dataclass(frozen=True, eq=False)
class Matcher:
    network: Dmsm
    vocabulary: Spelling
    id: str = ""
    """Its bundle's. Vectors from different bundles cannot be compared."""
    reranker: "Matcher | None" = None
    """For `choice`: a Jeopardy model, which asks whether each option would have prompted the question."""
    attends = False

    @torch.inference_mode()
    def embed(self, **parts: Features | Sequence[str]) -> Vectors:
        """Takes the photos, questions or answers of one side of its task. A single one stands for all."""
        rows = max(map(len, parts.values()))
        vectors = []
        for start in range(0, rows, BATCH):
            size = min(BATCH, rows - start)
            batch = {
                part: self._tensor(part, values if len(values) == 1 else values[start : start + size])
                for part, values in parts.items()
            }
            vectors.append(self.network.eval().embed({part: t.expand(size, -1) for part, t in batch.items()}))
        return torch.cat(vectors).cpu().numpy()

    def weigh(self, features: Features, question: str, options: Sequence[str]) -> NDArray[np.float64]:
        """For `choice`: each option's log odds, given that one of them is right."""
        relevance = self.embed(answer=options) @ self.embed(photo=features[None], question=[question])[0]
        odds: NDArray[np.float64] = relevance.astype(float) * float(self.network.gamma)
        jeopardy = self.reranker
        if jeopardy and jeopardy.vocabulary.knows(words_of("answer", options[int(odds.argmax())])):
            fits = (
                jeopardy.embed(photo=features[None], answer=options) @ jeopardy.embed(question=[question])[0]
            )
            odds += JEOPARDY_WEIGHT * fits
        return odds

    def _tensor(self, part: str, values: Features | Sequence[str]) -> torch.Tensor:
        if isinstance(values, np.ndarray):
            return torch.tensor(values, device=self.network.gamma.device)
        pieces = [self.vocabulary.encode(words_of(part, text)) for text in values]
        return padded(pieces).to(self.network.gamma.device)


def best_first(relevance: Vectors, top: int) -> list[int]:
    best = np.argpartition(-relevance, min(top, len(relevance)) - 1)[:top]
    return list(map(int, best[np.lexsort((best, -relevance[best]))]))
