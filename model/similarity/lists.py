"""Multiple-choice lists, for data sets that have none, made as VQA's were."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from model.example import Example
from model.scoring import commonest
from model.text import tokenize

CHOICES, PLAUSIBLE, POPULAR = 18, 3, 10
SEED = 0


def built_lists(examples: Sequence[Example]) -> Iterator[tuple[str, ...]]:
    """The right answer, three that are plausible for the question alone, the ten most popular, and
    random ones to fill. The plausible ones were given, about other photos, to the questions that
    start with the most words in common. No model has a say, so every bundle meets the same lists."""
    chance = random.Random(SEED)
    rights = [commonest(example.answers) for example in examples]
    questions = [tuple(tokenize(example.question)) for example in examples]
    alike = defaultdict(list)
    for row, words in enumerate(questions):
        for length in range(len(words) + 1):
            alike[words[:length]].append(row)
    ranked = [answer for answer, _ in Counter(rights).most_common()]

    for example, words, right in zip(examples, questions, rights, strict=True):
        plausible: dict[str, None] = {}
        for length in range(len(words), -1, -1):
            if len(plausible) >= PLAUSIBLE:
                break
            rows = chance.sample(alike[words[:length]], min(30, len(alike[words[:length]])))
            plausible |= {rights[row]: None for row in rows if examples[row].photo != example.photo}
        filling = chance.sample(ranked, min(2 * CHOICES, len(ranked)))
        listed = list(dict.fromkeys([right, *list(plausible)[:PLAUSIBLE], *ranked[:POPULAR], *filling]))[
            :CHOICES
        ]
        chance.shuffle(listed)
        yield tuple(listed)
