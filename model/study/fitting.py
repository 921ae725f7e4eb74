"""From a folder of questions to the study's bundle."""

import gzip
import json
import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from model import bundle, hub
from model.datasets import read_photo, read_split, read_votes
from model.example import Example
from model.glance import Glance
from model.problem import Problem
from model.result import Json
from model.settings import Settings
from model.study import answering, describing, retake, selecting, tuning
from model.study.asking import Ask, understand
from model.study.bundle import Fitted, load_fitted, save_fitted
from model.study.evaluation import score
from model.study.habits import Habits
from model.study.notes import Notes
from model.study.proposer import Proposals, Proposer
from model.study.reader import Reader
from model.study.scene import Scene
from model.study.sharpness import measures
from model.study.shelf import Shelf, key_of
from model.study.signs import Candidates, Signs, evidence, offers
from model.study.smol.loading import served, trainable
from model.study.smol.networks import RANK
from model.study.smol.phrases import Phrases, fit_phrases
from model.study.smol.reasoner import Sight
from model.study.smol.tree import Memory
from model.study.view import prompt_text
from model.text import normalise
from model.training import hold_out

FEWEST_PHOTOS = 12
DESCRIBED = 150
KEPT_IN_MEMORY = 700  # Photos, at about 5 MB each.


@dataclass
class Case:
    """A training question, and what was found in its photo."""

    example: Example
    asks: list[Ask]
    notes: Notes
    fault: str | None
    glanced: Candidates
    edges: Signs
    sight: str
    """Its key on the shelf."""

    @property
    def prompt(self) -> str:
        return " ".join(ask.prompt for ask in self.asks)


def fit_study(
    folder: Path, out: Path, more: Path | None, folds: int, epochs: int, settings: Settings
) -> Json:
    """Writes the bundle, and returns its cross-validated scores."""
    if out.exists() and any(out.iterdir()):
        raise Problem(f"{out} is not empty, and fitting would overwrite it. Name a new folder with --out.")
    if settings.reasoner_url:
        raise Problem("A model on another server cannot be fitted. Unset SEESAY_REASONER_URL.")
    examples = read_split(folder, "train")
    if len({example.photo for example in examples}) < FEWEST_PHOTOS:
        raise Problem(
            f"Fitting needs {FEWEST_PHOTOS} training photos at the very least, and is useful from hundreds."
        )
    votes = read_votes(folder)
    habits = _habits(more, examples) if more else Habits({}, {})
    out.mkdir(parents=True, exist_ok=True)

    fit = Fit(settings, epochs, habits)
    cases = list(fit.look(examples))
    blur = fit.judge(cases, votes, settings.selector)
    rows = fit.out_of_fold(cases, folds)
    selector, held = selecting.fit_selector(rows)
    results = [
        answering.answer(case.asks[0], fit.scene(case), lambda _, weighed=weighed: weighed)  # type: ignore[misc]
        for case, weighed in zip(tqdm(cases, "Scoring", unit=" questions"), held, strict=True)
    ]
    scores = score(examples, results, [case.notes for case in cases], votes)
    adapter = fit.adapter(cases, "Tuning on all")
    training = {
        "data": {folder.resolve().name: len(examples)},
        "more_questions": more and more.name,
        "folds": folds,
        "epochs": epochs,
    }
    fitted = Fitted(
        adapter, selector, habits, blur, {settings.reasoner: fit.digest}, fit.phrases(cases, adapter)
    )
    save_fitted(out, fitted, training, {"cross_validated": scores})
    return scores


class Fit:
    def __init__(self, settings: Settings, epochs: int, habits: Habits) -> None:
        self.epochs, self.habits = epochs, habits
        self.glance = Glance(settings)
        self.folder = folder = hub.fetch_model(settings.reasoner)
        self.chat, self.decoder = trainable(folder, self.glance.device)
        self.proposer, self.digest = Proposer(self.chat), hub.model_digest(folder)
        self.shelf = Shelf(settings.home, self.digest)
        self.memory = lru_cache(KEPT_IN_MEMORY)(self._memory)

    def look(self, examples: Sequence[Example]) -> Iterator[Case]:
        reader = Reader(torch.get_num_threads())
        # The glance may have learned the other rows by heart, so it is heard on these alone.
        unseen = {example.id for example in hold_out({"": list(examples)})[1][""]}
        for example in tqdm(examples, "Looking", unit=" photos"):
            photo = read_photo(example.photo, with_picture=True)
            look = self.glance.look(photo.pixels)
            scene = Scene.of(photo.picture, reader, self.chat, self.proposer)
            sight = key_of(zlib.crc32(scene.view.tobytes()), scene.view.size, Path(example.photo).name)
            self.shelf.get(sight, lambda scene=scene: vars(scene.sight))  # type: ignore[misc]
            glanced = self.glance.answer(look, example.question).candidates if example.id in unseen else ()
            edges = measures(scene.view, scene.notes.reading)
            yield Case(
                example, understand(example.question), scene.notes, look.fault, glanced[:20], edges, sight
            )

    def judge(self, cases: Sequence[Case], votes: dict[str, Json], selector: str) -> retake.Blur:
        """Fits the blur probes where there are votes, and gives each photo its advice."""
        gists = [self._sight(case.sight).gist for case in cases]
        voted = [at for at, case in enumerate(cases) if case.example.id in votes]
        held: dict[int, float] = {}
        if sum(votes[str(cases[at].example.id)]["NON"] >= 4 for at in voted) >= 2 * FEWEST_PHOTOS:
            columns = ((cases[at].edges, gists[at], votes[str(cases[at].example.id)]) for at in voted)
            blur, odds = selecting.fit_blur(*zip(*columns, strict=True))
            held = dict(zip(voted, odds, strict=True))
        else:
            old = load_fitted(selector)
            blur = old.blur if self.digest in old.hub.values() else replace(old.blur, by_gist=None)
        for at, (case, gist) in enumerate(zip(cases, gists, strict=True)):
            judged = (held[at], held[at] > blur.bar) if at in held else blur.judge(case.edges, gist)
            case.notes = retake.advised(case.notes, self.scene(case).view, case.fault, *judged)
        return blur

    def out_of_fold(self, cases: Sequence[Case], folds: int) -> list[selecting.Row]:
        """Each question's evidence, from an adapter that never saw its photo."""
        photos = dict.fromkeys(case.example.photo for case in cases)
        fold_of = {photo: at % folds for at, photo in enumerate(photos)}
        rows = {}
        for fold in range(folds):
            learned = [case for case in cases if fold_of[case.example.photo] != fold]
            self.decoder.adapt(self.adapter(learned, f"Tuning without fold {fold + 1} of {folds}"))
            adapter = self._key(learned)
            held = [(at, case) for at, case in enumerate(cases) if fold_of[case.example.photo] == fold]
            for at, case in tqdm(held, f"Answering fold {fold + 1}", unit=" questions"):
                scene, ask = self.scene(case), case.asks[0]
                offered = offers(ask, scene, case.glanced, self.habits)
                key = key_of(adapter, self._source(case), case.prompt, offered)
                stored = self.shelf.get(key, partial(self._propose, case, offered))
                both = (
                    {answer: float(chances[which]) for answer, chances in sorted(stored.items())}
                    for which in (0, 1)
                )
                found = evidence(ask, scene, Proposals(*both), case.glanced, self.habits)
                rows[at] = selecting.Row(found, case.example.answers, ask)
        return [rows[at] for at in range(len(cases))]

    def adapter(self, cases: Sequence[Case], title: str) -> dict[str, Tensor]:
        """As it will be loaded, after rounding to 8 bits."""
        drills = [
            tuning.Drill(partial(self.memory, *self._source(case)), case.prompt, case.example.answers)
            for case in cases
        ]
        tuned = self.shelf.get(
            self._key(cases), partial(tuning.tune, self.proposer, self.decoder, drills, self.epochs, 0, title)
        )
        return bundle.from_bytes(bundle.to_bytes(tuned))

    def phrases(self, cases: Sequence[Case], adapter: dict[str, Tensor]) -> Phrases:
        """From its descriptions of some of the photos, written as they will be when it is served."""
        reasoner = served(self.folder, adapter, self.glance.device)

        def describe(sight: str) -> dict[str, Tensor]:
            words = reasoner.write(
                reasoner.remember(self._sight(sight)), describing.DESCRIBE, describing.MOST_TOKENS
            )
            return {"tokens": torch.tensor(reasoner.encode("".join(words)))}

        sights = list(dict.fromkeys(case.sight for case in cases))
        chosen = tqdm(sights[:: math.ceil(len(sights) / DESCRIBED)], "Describing", unit=" photos")
        stored = (self.shelf.get(key_of("description", sight), partial(describe, sight)) for sight in chosen)
        return fit_phrases(tuple(each["tokens"].tolist()) for each in stored)

    def scene(self, case: Case) -> Scene:
        return Scene(
            read_photo(case.example.photo, with_picture=True).picture, case.notes, self.chat, self.proposer
        )

    def _propose(self, case: Case, offered: Sequence[str]) -> dict[str, Tensor]:
        found = self.proposer.propose(self.memory(*self._source(case)), case.prompt, offered)
        return {
            answer: torch.tensor([chance, found.plain_chances[answer]])
            for answer, chance in found.chances.items()
        }

    def _key(self, cases: Sequence[Case]) -> str:
        lessons = [(self._source(case), case.prompt, case.example.answers) for case in cases]
        return key_of(lessons, self.epochs, tuning.LEARNING_RATE, RANK, sorted(self.decoder.adapter))

    def _source(self, case: Case) -> tuple[str, tuple[str, ...]]:
        return case.sight, tuple(prompt_text(case.notes.reading))

    def _sight(self, key: str) -> Sight:
        return Sight(**self.shelf.get(key, dict))

    def _memory(self, sight: str, text: Sequence[str]) -> Memory:
        return self.proposer.remember(self._sight(sight), text)


def _habits(path: Path, examples: Sequence[Example]) -> Habits:
    """From questions other than those that the selector is fitted on."""
    own = {example.id for example in examples}
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            rows = [row for row in json.load(file) if row["image"] not in own]
        questions = [understand(row["question"])[0].text for row in rows]
        answers = [[normalise(given["answer"]) for given in row["answers"]] for row in rows]
        return selecting.fit_habits(questions, answers)
    except (ValueError, KeyError, TypeError, EOFError, ZeroDivisionError) as error:
        raise Problem(
            f"{path} does not hold further questions and answers in VizWiz's layout. ({error})"
        ) from error
