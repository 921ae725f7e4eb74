"""The glance and then the study in one process, as `seesay ask` and evaluation run them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from model.glance import Glance
from model.photo import Photo
from model.result import Result
from model.settings import Settings
from model.vgg import Look

if TYPE_CHECKING:
    from model.study.scene import Scene
    from model.study.study import Study


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.glance = Glance(settings)

    @cached_property
    def study(self) -> "Study":
        from model.study.study import Study

        return Study(self.settings)

    def take(self, photo: Photo) -> tuple[Look, "Scene | None"]:
        """A photo that was decoded with no picture is for the glance alone."""
        look = self.glance.look(photo.pixels)
        return look, self.study.scene(photo.picture, look.fault) if photo.picture else None

    def answer(self, look: Look, scene: "Scene | None", question: str, options: Sequence[str] = ()) -> Result:
        glanced = self.glance.answer(look, question, options)
        if not scene:
            return glanced
        if options:
            return self.study.choose(scene, question, options, glanced).after(glanced)
        return self.study.answer(scene, question, (), glanced.candidates).after(glanced)
