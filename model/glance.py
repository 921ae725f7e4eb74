"""The glance: VGG-16, the answerer and the similarity models, ready for one photo at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from model import hub
from model.answerer import Answerer
from model.bundle import load_answerer, load_matcher
from model.device import choose_device
from model.limits import SHOWN_CANDIDATES
from model.manifest import GLANCE, Bundle
from model.photo import SIDE, Pixels
from model.result import Json, Result
from model.retraining.live import ROLES, default_bundle, promoted
from model.sentences import DEFAULT_QUESTION
from model.settings import Settings
from model.similarity.choosing import glance_choice
from model.similarity.matcher import Matcher
from model.similarity.offering import questions_for, suggestions
from model.vgg import Features, Look, Vgg


class Glance:
    answerer: Answerer

    def __init__(self, settings: Settings) -> None:
        live = promoted(settings.home)
        bundles = [live.get(role) or default_bundle(settings, role) for role in ROLES]
        self.device = choose_device(settings)
        weights = hub.fetch(hub.VGG)
        self.digest = hub.digest(weights)
        self.matchers: dict[str, Matcher] = {}
        self.serving: dict[str, str] = {}
        """Each role's bundle, by its id."""
        for bundle in bundles:
            self.serve(bundle)
        self.vgg = Vgg(weights, self.digest, self.device)

    def serve(self, bundle: Bundle) -> None:
        """Takes the place of the one in its role, which stays if this fails."""
        if bundle.role == GLANCE:
            answerer = load_answerer(bundle, self.digest, self.device)
            # One question at a time costs only the reading of the weights, so half the bytes pay.
            answerer.network.half()
            self.answerer = answerer
        else:
            self.matchers[bundle.role] = load_matcher(bundle, self.device)
        self.serving[bundle.role] = bundle.id

    def look(self, pixels: Pixels) -> Look:
        return self.vgg([pixels], self.answerer.attends)[0]

    def answer(self, look: Look, question: str, options: Sequence[str] = ()) -> Result:
        result = self.answerer.answer(look, question)
        if not options:
            return result
        choice = replace(self.matchers["choice"], reranker=self.matchers["jeopardy"])
        return glance_choice(choice, look, question, options).after(result)

    def suggestions(self, look: Look) -> list[str]:
        return suggestions(self.matchers["qa-retrieval"], look)

    def questions_for(self, look: Look, answer: str) -> list[str]:
        return questions_for(self.matchers["jeopardy"], look, answer, SHOWN_CANDIDATES)

    def vector(self, **parts: Features | Sequence[str]) -> Json:
        """Of a photo, or of a question and answer to find one by."""
        matcher = self.matchers["image-retrieval"]
        return {"model": matcher.id, "vector": matcher.embed(**parts)[0].astype(float).round(5).tolist()}

    def warm(self) -> None:
        """Kernels are compiled, and weights paged in, on first use."""
        look = self.look(np.random.default_rng(0).integers(256, size=(SIDE, SIDE, 3), dtype=np.uint8))
        self.answer(look, DEFAULT_QUESTION)
        self.suggestions(replace(look, fault=None))
