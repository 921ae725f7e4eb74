"""A trained network put to questions, the same way in serving, calibration and evaluation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from model.calibration import Calibration, Guess
from model.example import Example
from model.features import FeatureCache
from model.networks.attention import Attention
from model.networks.bow import BowCnn
from model.networks.lstm import LanguageOnly, LstmCnn
from model.networks.parts import AnswerNetwork
from model.regions import Attended, place
from model.result import Result
from model.sense import makes_sense
from model.text import UNANSWERABLE, tokenize
from model.verdict import judge, refusal
from model.vgg import Look
from model.vocabulary import UNKNOWN, Vocabulary, padded

Probabilities = NDArray[np.float64]

NETWORKS: dict[str, type[LstmCnn | BowCnn | Attention]]
NETWORKS = {"lstm": LstmCnn, "bow": BowCnn, "language": LanguageOnly, "attention": Attention}


@dataclass(frozen=True)
class Prediction:
    top: str
    """The best candidate, which may be "unanswerable"."""
    probabilities: Probabilities
    """[answer]"""
    guess: Guess
    result: Result
    """Without its candidates, which only serving needs."""
    attended: Attended | None


@dataclass(frozen=True)
class Answerer:
    network: AnswerNetwork
    vocabulary: Vocabulary
    calibration: Calibration

    @property
    def attends(self) -> bool:
        return self.network.attends

    def answer(self, look: Look, question: str) -> Result:
        (prediction,) = self.predict([look], [question])
        order = np.argsort(-prediction.probabilities, kind="stable")
        answers = map(self.vocabulary.answers.__getitem__, order.tolist())
        candidates = tuple(zip(answers, prediction.probabilities[order].tolist(), strict=True))
        looked = None if prediction.attended is None else place(prediction.attended)
        return replace(prediction.result, candidates=candidates, looked=looked)

    @torch.inference_mode()
    def predict(self, looks: Sequence[Look], questions: Sequence[str]) -> list[Prediction]:
        device = self.network.words.weight.device
        asked = [tokenize(question) for question in questions]
        numbers = padded([self.vocabulary.encode(words) for words in asked]).to(device)
        features = torch.from_numpy(np.stack([look.features for look in looks])).to(device)
        regions = None
        if self.network.attends:
            regions = torch.from_numpy(np.array([look.regions for look in looks])).to(device)
        logits, attention = self.network.eval().consider(numbers, features, regions)
        logits = logits.cpu().double()
        maps = [None] * len(looks) if attention is None else attention.float().cpu().numpy()
        tops = [self.vocabulary.answers[top] for top in logits[0].argmax(1).tolist()]
        temperatures = torch.tensor([[self.calibration.temperature(top)] for top in tops])
        seen, unseen = (logits / temperatures).softmax(2).numpy()
        predictions = []
        for top, probabilities, without_photo, words, look, attended in zip(
            tops, seen, unseen, asked, looks, maps, strict=True
        ):
            guess = self._guess(words, probabilities, without_photo)
            refused = refusal(guess, words, look.fault, self.vocabulary.understands(words))
            result = judge(guess, refused, self.calibration)
            predictions.append(Prediction(top, probabilities, guess, result, attended))
        return predictions

    def predict_all(
        self, examples: Sequence[Example], cache: FeatureCache, title: str
    ) -> Iterator[Prediction]:
        with tqdm(desc=title, total=len(examples), unit=" questions", delay=2, leave=False) as progress:
            for start in range(0, len(examples), 256):
                batch = examples[start : start + 256]
                looks = cache.looks([example.photo for example in batch], self.network.attends)
                yield from self.predict(looks, [e.question for e in batch])
                progress.update(len(batch))

    def _guess(self, words: list[str], seen: Probabilities, unseen: Probabilities) -> Guess:
        others, unanswerable = seen.copy(), 0.0
        if (number := self.vocabulary.answer_numbers.get(UNANSWERABLE)) is not None:
            unanswerable, others[number] = float(others[number]), -1
        best = int(others.argmax())
        answer = self.vocabulary.answers[best]
        sensible = makes_sense(words, answer, UNKNOWN not in self.vocabulary.encode(words))
        return Guess(answer, float(seen[best]), unanswerable, float(unseen[best]), sensible)
