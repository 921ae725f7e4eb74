"""The training loop: seeded, and resumable after every epoch."""

import copy
import io
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from model.curves import draw_curves
from model.device import cpu_has
from model.files import write_whole
from model.lessons import Course
from model.problem import Problem
from model.recipe import Recipe

CHECKPOINT = "unfinished-training"
WEIGHT_DECAY = 0.2
TEACHER_WEIGHT = 1.5


def run_epochs(
    network: nn.Module, lessons: Course, checks: Course, recipe: Recipe, out: Path, fingerprint: str
) -> list[dict[str, float]]:
    """Trains the network in place, and returns the learning curves."""
    learner = Learner(network, recipe)
    parts = learner.parts
    curves: list[dict[str, float]] = []
    checkpoint = out / f"{CHECKPOINT}.pt"
    out.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        if saved["fingerprint"] != fingerprint:
            raise Problem(
                f"{out} holds an unfinished run with other data or options. Repeat it, or name a new folder."
            )
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        curves = saved["curves"]
        tqdm.write(f"Going on after epoch {len(curves)}.")

    for epoch in range(len(curves), recipe.epochs):
        point = learner.learn(lessons, epoch)
        with torch.no_grad():
            network.eval()
            point |= _measure(
                "held_out", ((network(*batch.inputs), batch.shares) for batch in checks.in_order(256))
            )
        curves.append(point)
        state = {name: part.state_dict() for name, part in parts.items()}
        torch.save(state | {"fingerprint": fingerprint, "curves": curves}, content := io.BytesIO())
        write_whole(checkpoint, content.getvalue())
        draw_curves(curves, out / "curves.png")
        losses = f"loss {point['training_loss']}, held out {point['held_out_loss']}"
        tqdm.write(f"Epoch {epoch + 1} of {recipe.epochs}: {losses}")
    return curves


class Learner:
    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self.network, self.recipe, self.device = network, recipe, next(network.parameters()).device
        self.optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        # The network's own average over the last epoch or so, which it also learns to agree with.
        self.teacher = copy.deepcopy(network).to(self.device).eval().requires_grad_(False)
        self.parts: dict[str, nn.Module | torch.optim.Optimizer]
        self.parts = {"network": network, "teacher": self.teacher, "optimiser": self.optimiser}

    def learn(self, lessons: Course, epoch: int) -> dict[str, float]:
        # Seeding each epoch makes a resumed run the same as an unbroken one.
        torch.manual_seed(self.recipe.seed * 10_000 + epoch)
        return _measure("training", self._steps(lessons, epoch))

    def _steps(self, lessons: Course, epoch: int) -> Iterator[tuple[Tensor, Tensor]]:
        """Learns from each batch, and yields its logits and targets."""
        network, teacher, optimiser, recipe = self.network.train(), self.teacher, self.optimiser, self.recipe
        device = self.device.type
        halves = torch.cuda.is_bf16_supported(False) if device == "cuda" else cpu_has("avx512_bf16")
        steps = math.ceil(len(lessons) / recipe.batch_size)
        batches = tqdm(lessons.shuffled(recipe.batch_size), f"Epoch {epoch + 1}", steps, leave=False)
        for step, (inputs, shares) in enumerate(batches):
            progress = (epoch + (step + 0.5) / steps) / recipe.epochs
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * _pace(progress)
            with torch.autocast(device, torch.bfloat16, enabled=halves):
                logits = network(*inputs).float()
                taught = teacher(*inputs).float().softmax(1) * TEACHER_WEIGHT * min(1, 5 * progress)
            optimiser.zero_grad()
            _losses(logits, shares + taught).mean().backward()
            optimiser.step()
            for average, latest in zip(teacher.parameters(), network.parameters(), strict=True):
                if latest.requires_grad:
                    average.lerp_(latest.detach(), 1 / steps)
            yield logits.detach().view(-1, *shares.shape).mean(0), shares


def _losses(logits: Tensor, shares: Tensor) -> Tensor:
    """Cross-entropy. Logits may come as [branch, question, answer], and each branch then has its own."""
    return -(logits.log_softmax(-1) * shares).sum(-1)


def _pace(progress: float) -> float:
    """The learning rate rises over the first tenth of training, then falls along a cosine."""
    return progress * 10 if progress < 0.1 else (1 + math.cos(math.pi * (progress - 0.1) / 0.9)) / 2


def _measure(part: str, batches: Iterable[tuple[Tensor, Tensor]]) -> dict[str, float]:
    count, totals = 0, torch.zeros(())
    for logits, shares in batches:
        hits = (shares.gather(1, logits.argmax(1, keepdim=True))[:, 0] == shares.amax(1)).sum()
        totals = totals + torch.stack([_losses(logits, shares).sum(), 100 * hits])
        count += len(logits)
    loss, accuracy = (totals / count).tolist()
    return {f"{part}_loss": round(loss, 3), f"{part}_accuracy": round(accuracy, 2)}
