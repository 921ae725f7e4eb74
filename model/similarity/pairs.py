"""Examples as batches of queries and documents."""

from collections import Counter
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from model.example import Example
from model.features import FeatureCache
from model.lessons import Batch, view_of
from model.networks.dmsm import Parts, Task
from model.scoring import commonest
from model.similarity.spelling import Spelling, words_of
from model.vocabulary import padded

RIVAL_ANSWERS = 1000


class Pairs:
    """Each query must pick its own document from the batch's. Answers are weighed against the
    commonest too, as a batch alone would hide how rare an answer is."""

    def __init__(
        self, examples: Sequence[Example], task: Task, spelling: Spelling, cache: FeatureCache
    ) -> None:
        self.examples, self.task, self.cache = examples, task, cache
        answers = [commonest(example.answers) for example in examples]
        texts = {"question": [example.question for example in examples], "answer": answers}
        self.pieces = {}
        for part, column in texts.items():
            encoded = {text: spelling.encode(words_of(part, text)) for text in set(column)}
            self.pieces[part] = [encoded[text] for text in column]
        columns = self.pieces | {"photo": [example.photo for example in examples]}
        first: dict[object, int] = {}
        documents = zip(*(columns[part] for part in task.document), strict=True)
        self.firsts = [first.setdefault(document, row) for row, document in enumerate(documents)]
        """For each row, the first that has the same document."""
        common = Counter(self.firsts).most_common(RIVAL_ANSWERS if task.document == ("answer",) else 0)
        self.rivals = [row for row, _ in common]

    def __len__(self) -> int:
        return len(self.examples)

    def in_order(self, size: int) -> Iterator[Batch]:
        return (self._batch(rows.tolist(), 0) for rows in torch.arange(len(self)).split(size))

    def shuffled(self, size: int) -> Iterator[Batch]:
        return (self._batch(rows.tolist(), 0.5) for rows in torch.randperm(len(self)).split(size))

    def parts(self, side: Sequence[str], rows: Sequence[int], mirrored: float) -> Parts:
        return {part: self._part(part, rows, mirrored).to(self.cache.device) for part in side}

    def _part(self, part: str, rows: Sequence[int], mirrored: float) -> Tensor:
        if part != "photo":
            return padded([self.pieces[part][row] for row in rows])
        flips = (torch.rand(len(rows)) < mirrored).tolist()
        return torch.from_numpy(self.cache.features(map(view_of, (self.examples[r] for r in rows), flips)))

    def _batch(self, rows: list[int], mirrored: float) -> Batch:
        own = [self.firsts[row] for row in rows]
        documents = list(dict.fromkeys(own + self.rivals)) if self.rivals else rows
        same = torch.tensor(own)[:, None] == torch.tensor([self.firsts[row] for row in documents])
        inputs = (
            self.parts(self.task.query, rows, mirrored),
            self.parts(self.task.document, documents, mirrored),
        )
        return Batch(inputs, functional.normalize(same.float(), 1).to(self.cache.device))
