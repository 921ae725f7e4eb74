"""The glance: VGG-16 and the answerer, loaded and ready for one photo at a time."""

import numpy as np

from model import hub
from model.bundle import find_bundle, load_bundle
from model.device import choose_device
from model.faults import find_fault
from model.photo import SIDE, Pixels
from model.result import Result
from model.sentences import DEFAULT_QUESTION
from model.settings import Settings
from model.vgg import Look, Vgg


class Glance:
    def __init__(self, settings: Settings) -> None:
        folder = find_bundle(settings.model)
        self.device = device = choose_device(settings)
        weights = hub.fetch(hub.VGG)
        self.digest = hub.digest(weights)
        self.answerer = load_bundle(folder, self.digest, device)
        # One question at a time costs only the reading of the weights, so half the bytes pay.
        self.answerer.network.half()
        self.vgg = Vgg(weights, self.digest, device)

    def look(self, pixels: Pixels) -> Look:
        return Look(self.vgg([pixels])[0], find_fault(pixels))

    def answer(self, look: Look, question: str) -> Result:
        return self.answerer.answer(look, question)

    def warm(self) -> None:
        """Kernels are compiled, and weights paged in, on first use."""
        look = self.look(np.random.default_rng(0).integers(256, size=(SIDE, SIDE, 3), dtype=np.uint8))
        self.answer(look, DEFAULT_QUESTION)
