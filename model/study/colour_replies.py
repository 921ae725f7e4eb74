"""Answers about colour, where the pixels have a say beside the model."""

from dataclasses import replace

from model import sentences
from model.result import Result
from model.study import colours, short
from model.study.asking import Ask
from model.study.options import Weigh
from model.study.replies import cannot_tell, reply
from model.study.scene import Scene


def colour(ask: Ask, scene: Scene, weigh: Weigh) -> Result:
    """The model names the colour, and the pixels can cast doubt on it."""
    pair = colours.compare(scene.colours)
    measured = pair.on(ask.text) if pair else None
    weighed = weigh([measured] if measured else [])
    light = colours.poor_light(scene.colours)
    if light in ("dim", "tinted"):
        return short.withheld(weighed.best, sentences.LIGHT[light])
    named = set(map(colours.family, weighed.best.answer.split())) if weighed.best else set()
    if measured and (measured == "navy" or colours.family(measured) not in named):
        return reply("unsure", measured, weighed.confidence(measured), sentences.unsure(measured))
    shares = colours.shares(scene.colours)
    navy = "black" in named and shares.get("blue", 0) > shares.get("black", 0)
    if light or navy or (named & colours.WARM and colours.has_cast(scene.colours)):
        weighed = replace(weighed, sure_from=None)
    result = short.best_of(weighed, ask, scene)
    if result.verdict != "unsure":
        return result
    notes = (sentences.OR_NAVY if navy else "", sentences.LIGHT[light] if light else "")
    return reply("unsure", result.answer, result.confidence, result.spoken or "", *notes)


def match(scene: Scene, weigh: Weigh) -> Result:
    light, pair = colours.poor_light(scene.colours), colours.compare(scene.colours)
    # Poor light can make navy look black, but it does not make two blacks differ.
    if light and (not pair or pair.alike or light != "off"):
        return cannot_tell(sentences.LIGHT["tinted" if light == "off" else light])
    if not pair:
        return cannot_tell(sentences.NO_PAIR)
    word = "yes" if pair.alike else "no"
    return reply("unsure", word, weigh([word]).confidence(word), sentences.pair(**vars(pair)))
