"""An answerer as it is before training: new, or an existing one with more words and answers."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils import parametrize

from model.answerer import NETWORKS, Answerer
from model.calibration import Calibration
from model.example import Example
from model.features import FeatureCache
from model.lessons import Lessons, typical_photos
from model.limits import CANDIDATES
from model.networks.parts import SharedMeaning
from model.problem import Problem
from model.scoring import commonest
from model.text import tokenize
from model.vocabulary import Vocabulary
from model.words import COMMON_WORDS, FEWER_WORDS, with_new_words, word_table

NEW_ANSWER_SHARE = 0.5
"""Of a full list, how much fine-tuning may give over to new answers."""


def new_answerer(name: str, examples: Sequence[Example], glove: Path | None, cache: FeatureCache) -> Answerer:
    """Starts at the average photo, and at how common each answer is."""
    answers = tuple(answers_by_frequency(examples)[:CANDIDATES])
    if len(answers) < 2:
        raise Problem("The training questions have fewer than two different answers.")
    used = Counter(word for example in examples for word in tokenize(example.question))
    words, vectors = word_table(used, glove, cache.device, COMMON_WORDS if name == "lstm" else FEWER_WORDS)
    vocabulary = Vocabulary(words, answers)
    network = NETWORKS[name](vectors, len(answers)).to(cache.device)
    network.centre(*typical_photos(examples, cache, network.attends))
    frequencies = Lessons(examples, vocabulary, cache, False).answer_frequencies()
    for output in network.outputs.values():
        output.bias.data = frequencies.log().to(cache.device)
        sharing = SharedMeaning(_meanings(answers, vocabulary, vectors), output.in_features)
        parametrize.register_parametrization(output, "weight", sharing.to(cache.device))
    return Answerer(network, vocabulary, Calibration())


def extended_answerer(
    parent: Answerer, examples: Sequence[Example], glove: Path | None, device: torch.device
) -> Answerer:
    """Old answers keep their places. Once the list is full, each new one takes the place of the
    rarest that these examples do not use."""
    old, given = parent.vocabulary, answers_by_frequency(examples)
    new = [answer for answer in given if answer not in old.answer_numbers]
    free = list(range(len(old.answers), CANDIDATES))
    unused = sorted(set(range(len(old.answers))) - {old.answer_numbers.get(a) for a in given}, reverse=True)
    free += [place for place in unused if place >= (1 - NEW_ANSWER_SHARE) * CANDIDATES]
    placed = dict(zip(free, new, strict=False))
    answers = tuple((dict(enumerate(old.answers)) | placed).values())

    state = {name: values.cpu() for name, values in parent.network.state_dict().items()}
    used = Counter(word for example in examples for word in tokenize(example.question))
    words, state["words.weight"] = with_new_words(old.words, state["words.weight"], used, glove, device)
    for layer in parent.network.outputs:
        for name in (f"{layer}.weight", f"{layer}.bias"):
            # A new answer starts as an average one of the rarer half.
            rare = state[name][len(old.answers) // 2 :].mean(0, keepdim=True)
            state[name] = torch.cat([state[name], *[rare] * (len(answers) - len(old.answers))])
            state[name][list(placed)] = rare
    network = type(parent.network)(state["words.weight"], len(answers))  # type: ignore[call-arg]
    network.load_state_dict(state)
    return Answerer(network.to(device), Vocabulary(words, answers), parent.calibration)


def answers_by_frequency(examples: Sequence[Example]) -> list[str]:
    counts = Counter(commonest(example.answers) for example in examples)
    return [answer for answer, _ in counts.most_common() if answer]


def _meanings(answers: Sequence[str], vocabulary: Vocabulary, vectors: Tensor) -> Tensor:
    return torch.stack([vectors[list(vocabulary.encode(answer.split()))].mean(0) for answer in answers])
