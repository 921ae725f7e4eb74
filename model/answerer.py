"""A trained network put to questions, the same way in serving, calibration and evaluation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from model.calibration import Calibration, Guess
from model.datasets import Example
from model.features import FeatureCache
from model.lstm import LstmCnn
from model.result import Result
from model.sense import makes_sense
from model.text import UNANSWERABLE, tokenize
from model.verdict import judge, refusal
from model.vgg import Look
from model.vocabulary import UNKNOWN, Vocabulary, padded

Probabilities = NDArray[np.float64]


@dataclass(frozen=True)
class Prediction:
    top: str
    """The best candidate, which may be "unanswerable"."""
    probabilities: Probabilities
    """[answer]"""
    guess: Guess
    result: Result
    """Without its candidates, which only serving needs."""


@dataclass(frozen=True)
class Answerer:
    network: LstmCnn
    vocabulary: Vocabulary
    calibration: Calibration

    def answer(self, look: Look, question: str) -> Result:
        (prediction,) = self.predict([look], [question])
        order = np.argsort(-prediction.probabilities, kind="stable")
        answers = map(self.vocabulary.answers.__getitem__, order.tolist())
        candidates = tuple(zip(answers, prediction.probabilities[order].tolist(), strict=True))
        return replace(prediction.result, candidates=candidates)

    @torch.inference_mode()
    def predict(self, looks: Sequence[Look], questions: Sequence[str]) -> list[Prediction]:
        device = self.network.output.weight.device
        asked = [tokenize(question) for question in questions]
        numbers = padded([self.vocabulary.encode(words) for words in asked]).to(device)
        features = torch.from_numpy(np.stack([look.features for look in looks])).to(device)
        logits = self.network.eval().with_and_without_photo(numbers, features).cpu().double()
        tops = [self.vocabulary.answers[top] for top in logits[0].argmax(1).tolist()]
        temperatures = torch.tensor([[self.calibration.temperature(top)] for top in tops])
        seen, unseen = (logits / temperatures).softmax(2).numpy()
        predictions = []
        for top, probabilities, without_photo, words, look in zip(
            tops, seen, unseen, asked, looks, strict=True
        ):
            guess = self._guess(words, probabilities, without_photo)
            refused = refusal(guess, words, look.fault, self.vocabulary.understands(words))
            predictions.append(Prediction(top, probabilities, guess, judge(guess, refused, self.calibration)))
        return predictions

    def predict_all(
        self, examples: Sequence[Example], cache: FeatureCache, title: str
    ) -> Iterator[Prediction]:
        with tqdm(desc=title, total=len(examples), unit=" questions", delay=2, leave=False) as progress:
            for start in range(0, len(examples), 256):
                batch = examples[start : start + 256]
                yield from self.predict(cache.looks([e.photo for e in batch]), [e.question for e in batch])
                progress.update(len(batch))

    def _guess(self, words: list[str], seen: Probabilities, unseen: Probabilities) -> Guess:
        others, unanswerable = seen.copy(), 0.0
        if (number := self.vocabulary.answer_numbers.get(UNANSWERABLE)) is not None:
            unanswerable, others[number] = float(others[number]), -1
        best = int(others.argmax())
        answer = self.vocabulary.answers[best]
        sensible = makes_sense(words, answer, UNKNOWN not in self.vocabulary.encode(words))
        return Guess(answer, float(seen[best]), unanswerable, float(unseen[best]), sensible)
