"""How people answer, whatever the photo: their usual wordings, and the questions they give up on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Habits:
    usual: dict[str, int]
    """For each answer, the number of questions to which someone gave it."""
    giving_up: dict[str, float]
    """What each word, and pair of words, adds to the log odds of "unanswerable"."""

    def odds_of_giving_up(self, question: str) -> float:
        return sum(self.giving_up.get(term, 0) for term in terms(question))


def terms(question: str) -> list[str]:
    words = question.split()
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words, "$"]))]))


def usual_answers(answers: Sequence[Sequence[str]], least: int = 3) -> dict[str, int]:
    counts = Counter(answer for given in answers for answer in set(given))
    return {answer: count for answer, count in sorted(counts.items()) if count >= least}
