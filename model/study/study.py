"""The study's models, loaded and ready for one photo at a time."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import cv2
import torch
from PIL import Image, ImageDraw

from model import hub, sentences
from model.device import choose_device
from model.photo import as_picture
from model.result import Result
from model.settings import Settings
from model.study import answering, retake
from model.study.asking import WHAT_IS_THIS, Ask, Turn, understand
from model.study.bundle import Fitted, load_fitted
from model.study.chat import Chat
from model.study.choosing import choose
from model.study.describing import describe
from model.study.notes import Notes
from model.study.options import Option, Weighed, may_be_said
from model.study.proposer import BRIEFLY, Proposer
from model.study.reader import Reader
from model.study.remote import RemoteChat
from model.study.replies import joined, reply
from model.study.scene import Scene
from model.study.sharpness import measures
from model.study.signs import Candidates, evidence, offers
from model.study.smol.loading import served
from model.study.view import prompt_text
from model.text import YES_OR_NO, normalise

Say = Callable[[str], None]
"""Takes each piece of `spoken` once it is final, or nothing as a sign of life. It may raise, to stop."""


class Study:
    def __init__(self, settings: Settings) -> None:
        self.fitted: Fitted = load_fitted(settings.selector)
        self.device = choose_device(settings)
        cv2.setNumThreads(1)  # Its own pool would only compete with torch's.
        self.reader = Reader(torch.get_num_threads())
        self.chat: Chat
        self.proposer = None
        if url := settings.reasoner_url:
            key = settings.reasoner_key and settings.reasoner_key.get_secret_value()
            self.chat = RemoteChat(url, settings.reasoner, key or None, settings.answer_seconds)
        elif hub.model_digest(folder := hub.fetch_model(settings.reasoner)) in self.fitted.hub.values():
            self.chat = reasoner = replace(
                served(folder, self.fitted.adapter, self.device), phrases=self.fitted.phrases
            )
            self.proposer = Proposer(reasoner)
        else:
            from model.study.local import LocalChat  # transformers takes seconds to import.

            self.chat = LocalChat(folder, self.device)
        if not self.proposer:
            print(
                f"The selector was not fitted on {settings.reasoner} here, so it will never be sure.",
                file=sys.stderr,
            )

    def scene(self, picture: bytes, fault: str | None, notes: Notes | None = None) -> Scene:
        """`fault` is the glance's, which finds photos that show nothing."""
        if notes:
            return Scene(picture, notes, self.chat, self.proposer)
        scene = Scene.of(picture, self.reader, self.chat, self.proposer)
        gist = scene.sight.gist if self.proposer else None
        blur = self.fitted.blur.judge(measures(scene.view, scene.notes.reading), gist)
        scene.notes = retake.advised(scene.notes, scene.view, fault, *blur)
        return scene

    def answer(
        self,
        scene: Scene,
        question: str,
        earlier: Sequence[Turn],
        glanced: Candidates,
        say: Say = lambda _: None,
    ) -> Result:
        asks = understand(question, earlier)
        # The glance heard the words as they came, which are not these if they were parted or completed.
        glanced = glanced if len(asks) == 1 and not asks[0].guessed else ()
        said = ""

        def tell(words: str) -> None:
            nonlocal said
            said += words * (len(asks) == 1)
            say(words * (len(asks) == 1))

        results = [self._answer(ask, scene, glanced, tell) for ask in asks[: len(sentences.ORDINALS)]]
        result = joined(results, more=len(asks) > len(results))
        if rest := (result.spoken or "").removeprefix(said):
            say(rest)
        return result

    def choose(self, scene: Scene, question: str, options: Sequence[str], glanced: Result) -> Result:
        """A model that has not been fitted gives no probabilities, so the glance's ranking then stands."""
        return choose(understand(question, ())[0], options, scene, glanced) if self.proposer else glanced

    def warm(self) -> None:
        """Kernels are compiled, and weights paged in, on first use. No server is troubled for it."""
        card = Image.new("RGB", (640, 480), "white")
        ImageDraw.Draw(card).text((60, 200), "Seesay is ready", "black", font_size=60)
        scene = self.scene(as_picture(card), None)
        if self.proposer:
            self.answer(scene, WHAT_IS_THIS, (), ())

    def _answer(self, ask: Ask, scene: Scene, glanced: Candidates, say: Say) -> Result:
        say("")
        if ask.kind == "describe" and scene.is_medicine:
            ask = replace(ask, kind="read")  # The model might name the wrong drug.
        elif ask.kind == "describe":
            told: list[str] = []
            with closing(describe(ask, scene)) as description:
                for sentence in description:
                    say(f" {sentence}" if told else f"{sentences.NOT_SURE_OF_DETAILS} {sentence}")
                    told.append(sentence)
            if told:
                return reply("unsure", " ".join(told), None, sentences.NOT_SURE_OF_DETAILS, *told)
            ask = Ask(WHAT_IS_THIS, "open")
        return answering.answer(ask, scene, partial(self._weigh, ask, scene, glanced))

    def _weigh(self, ask: Ask, scene: Scene, glanced: Candidates, offered: Sequence[str]) -> Weighed:
        if self.proposer:
            offered = [*offered, *offers(ask, scene, glanced, self.fitted.habits)]
            proposals = self.proposer.propose(scene.memory, ask.prompt, offered)
            return self.fitted.selector.weigh(evidence(ask, scene, proposals, glanced, self.fitted.habits))
        text = "; ".join(prompt_text(scene.notes.reading))
        request = f"Text in the photo: {text}\n" * bool(text) + ask.prompt + BRIEFLY
        words = "".join(scene.reply(request, most_tokens=24)).strip()
        answer = normalise(words.partition("\n")[0])
        if ask.closed and (first := answer.partition(" ")[0]) in YES_OR_NO:
            answer = first
        sayable = answer and may_be_said(answer, ask, scene)
        return Weighed((Option(answer, None, 1),) if sayable else (), 0, None)
