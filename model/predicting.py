"""One prediction from any bundle, for `seesay model predict`."""

from dataclasses import dataclass
from pathlib import Path

from model.answerer import Answerer
from model.bundle import Model, load_as_served
from model.datasets import read_photo, read_split
from model.features import FeatureCache
from model.limits import checked_answer, checked_options, checked_question
from model.manifest import Bundle
from model.photo import picture_from
from model.problem import Problem
from model.regions import lit
from model.result import Json
from model.scoring import commonest
from model.similarity.choosing import glance_choice
from model.similarity.index import indexed
from model.similarity.matcher import Matcher, best_first
from model.similarity.offering import questions_for, suggestions
from model.similarity.questions import QUESTIONS
from model.vgg import Look, Vgg

NEEDS = {
    "glance": ("photo",),
    "choice": ("photo", "option"),
    "qa-retrieval": ("photo",),
    "image-retrieval": ("answer", "among"),
    "jeopardy": ("photo", "answer"),
}
TAKES = {"glance": ("question", "draw"), "choice": ("question",), "image-retrieval": ("question",)}


@dataclass(frozen=True)
class Given:
    photo: Path | None
    question: str
    answer: str
    option: tuple[str, ...]
    among: Path | None
    draw: Path | None


def predict(bundle: Bundle, given: Given, top: int, cache: FeatureCache) -> Json:
    needs, takes = NEEDS[bundle.role], TAKES.get(bundle.role, ("among",))
    for name, value in vars(given).items():
        if bool(value) != (name in needs) and name not in takes:
            raise Problem(f"{bundle.manifest.network} {'takes no' if value else 'needs'} --{name}.")
    model: Model = load_as_served(bundle, cache)
    question = checked_question(given.question)
    if not given.photo:
        assert given.among
        assert isinstance(model, Matcher)
        return {
            "photos": indexed(given.among, model, cache).search(question, checked_answer(given.answer), top)
        }
    photo = read_photo(str(given.photo), with_picture=bool(given.draw))
    (look,) = Vgg(cache.weights, cache.digest, cache.device)([photo.pixels], regions=True)
    if isinstance(model, Answerer):
        if given.draw:
            _draw(model, look, question, photo.picture, given.draw)
        return model.answer(look, question).as_json(top)
    if given.option:
        return glance_choice(model, look, question, checked_options(list(given.option))).as_json(top)
    examples = read_split(given.among, "val") if given.among else []
    if given.answer:
        among = tuple(dict.fromkeys(example.question for example in examples)) or QUESTIONS
        return {"questions": questions_for(model, look, checked_answer(given.answer), top, among)}
    if not examples:
        return {"suggestions": suggestions(model, look)}
    questions, answers = zip(
        *dict.fromkeys((e.question, commonest(e.answers)) for e in examples), strict=True
    )
    relevance = model.embed(question=questions, answer=answers) @ model.embed(photo=look.features[None])[0]
    return {
        "pairs": [{"question": questions[row], "answer": answers[row]} for row in best_first(relevance, top)]
    }


def _draw(answerer: Answerer, look: Look, question: str, picture: bytes, path: Path) -> None:
    attended = answerer.predict([look], [question])[0].attended
    if attended is None:
        raise Problem("Only an attention model can draw where it looked.")
    if path.exists() or path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise Problem("--draw needs a new file that ends in .png or .jpg.")
    lit(picture_from(picture), attended).save(path)
