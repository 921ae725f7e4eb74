"""The training loop: seeded, and resumable after every epoch."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from model.curves import draw_curves
from model.datasets import Example
from model.device import cpu_has
from model.features import FeatureCache
from model.lstm import LstmCnn
from model.problem import Problem
from model.recipe import Recipe
from model.scoring import commonest
from model.text import tokenize
from model.vocabulary import Vocabulary, padded

CHECKPOINT = Path("unfinished", "checkpoint.pt")
WEIGHT_DECAY = 0.2


class Lessons:
    """The questions whose commonest answer is on the list, read a batch at a time."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, cache: FeatureCache) -> None:
        self.cache = cache
        self.examples = [
            example for example in examples if commonest(example.answers) in vocabulary.answer_numbers
        ]
        self.answers = torch.tensor([vocabulary.answer_numbers[commonest(e.answers)] for e in self.examples])
        self.words = [vocabulary.encode(tokenize(example.question)) for example in self.examples]
        self.lengths = torch.tensor(list(map(len, self.words)))

    def __len__(self) -> int:
        return len(self.examples)

    def centre(self, network: LstmCnn) -> None:
        """Starts the network at the average photo and at how common each answer is."""
        sample = self.examples[:: math.ceil(len(self) / 4096)]
        network.photo.fit(torch.from_numpy(self.cache[[example.photo for example in sample]]))
        network.output.bias.data = (self.answers.bincount() / len(self)).log()

    def batch(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        words = padded([self.words[row] for row in rows.tolist()])
        features = torch.from_numpy(self.cache[[self.examples[row].photo for row in rows.tolist()]])
        device = self.cache.device
        return words.to(device), features.to(device), self.answers[rows].to(device)

    def shuffled(self, size: int) -> Iterator[Tensor]:
        """Batches of questions of roughly one length, as the LSTM pays for the longest."""
        batches = (self.lengths + 5 * torch.rand(len(self))).argsort().split(size)
        return (batches[number] for number in torch.randperm(len(batches)))

    @torch.no_grad()
    def logits(self, network: LstmCnn) -> tuple[Tensor, Tensor]:
        """[question, answer], and the right answers."""
        order = self.lengths.argsort(stable=True)
        logits = [network.eval()(*self.batch(rows)[:2]).cpu() for rows in order.split(256)]
        return torch.cat(logits), self.answers[order]


def run_epochs(
    network: LstmCnn, lessons: Lessons, checks: Lessons, recipe: Recipe, out: Path, fingerprint: str
) -> list[dict[str, float]]:
    """Trains the network in place, and returns the learning curves."""
    optimiser = torch.optim.AdamW(
        network.parameters(), recipe.learning_rate, weight_decay=WEIGHT_DECAY, fused=True
    )
    curves: list[dict[str, float]] = []
    checkpoint = out / CHECKPOINT
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        if saved["fingerprint"] != fingerprint:
            raise Problem(
                f"{out} holds an unfinished run with other data or options. Repeat it, or name a new folder."
            )
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        curves = saved["curves"]
        tqdm.write(f"Going on after epoch {len(curves)}.")

    for epoch in range(len(curves), recipe.epochs):
        # Seeding each epoch makes a resumed run the same as an unbroken one.
        torch.manual_seed(recipe.seed * 10_000 + epoch)
        loss, accuracy = _epoch(network, optimiser, lessons, recipe, epoch)
        logits, answers = checks.logits(network)
        point = {
            "training_loss": loss,
            "training_accuracy": accuracy,
            "held_out_loss": float(functional.cross_entropy(logits, answers)),
            "held_out_accuracy": 100 * float((logits.argmax(1) == answers).float().mean()),
        }
        curves.append({name: round(value, 3) for name, value in point.items()})
        draw_curves(curves, out / "curves.png")
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        torch.save(state | {"fingerprint": fingerprint, "curves": curves}, checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
        tqdm.write(
            f"Epoch {epoch + 1} of {recipe.epochs}: loss {loss:.3f}, held out {point['held_out_loss']:.3f}"
        )
    return curves


def _epoch(
    network: LstmCnn, optimiser: torch.optim.Optimizer, lessons: Lessons, recipe: Recipe, epoch: int
) -> tuple[float, float]:
    device = lessons.cache.device
    halves = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else cpu_has("avx512_bf16")
    steps = math.ceil(len(lessons) / recipe.batch_size)
    totals = torch.zeros(2, device=device)
    network.train()
    for step, rows in enumerate(
        tqdm(lessons.shuffled(recipe.batch_size), f"Epoch {epoch + 1}", steps, leave=False)
    ):
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * _pace(
            (epoch + (step + 0.5) / steps) / recipe.epochs
        )
        words, features, answers = lessons.batch(rows)
        with torch.autocast(device.type, torch.bfloat16, enabled=halves):
            logits = network(words, features)
        loss = functional.cross_entropy(logits.float(), answers)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        totals += torch.stack([loss.detach() * len(rows), 100 * (logits.argmax(1) == answers).sum()])
    mean_loss, accuracy = (totals / len(lessons)).tolist()
    return mean_loss, accuracy


def _pace(progress: float) -> float:
    """The learning rate rises over the first tenth of training, then falls along a cosine."""
    return progress * 10 if progress < 0.1 else (1 + math.cos(math.pi * (progress - 0.1) / 0.9)) / 2
