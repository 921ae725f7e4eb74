import numpy as np
import pytest
from PIL import Image, ImageDraw

from model import sentences
from model.calibration import Calibration, Guess
from model.faults import find_fault
from model.sense import makes_sense
from model.text import tokenize
from model.topics import off_limits
from model.verdict import judge
from tests.pictures import scene


@pytest.mark.parametrize(
    ("guess", "verdict", "spoken"),
    [
        (Guess("tomato soup", 0.95, 0, 0.1), "sure", "Tomato soup."),
        (Guess("tomato soup", 0.6, 0, 0.1), "unsure", "Not sure. Maybe tomato soup."),
        (Guess("green", 0.99, 0, 0.9), "unsure", "Not sure. Maybe green."),
        (Guess("yes", 0.8, 0, 0.79), "cannot_tell", f"I can't tell. {sentences.ASK_OPENLY}"),
        (Guess("yes", 0.8, 0, 0.5), "unsure", "Not sure. Maybe yes."),
        (Guess("cat", 0.99, 0, 0, sensible=False), "cannot_tell", f"I can't tell. {sentences.NO_IDEA}"),
        (Guess("yes", 0.55, 0, 0.1), "cannot_tell", f"I can't tell. {sentences.ASK_OPENLY}"),
        (Guess("soup", 0.1, 0, 0.1), "cannot_tell", f"I can't tell. {sentences.NO_IDEA}"),
        (Guess("soup", 0.4, 0.5, 0.1), "cannot_tell", f"I can't tell. {sentences.NO_IDEA}"),
    ],
)
def test_doubt_is_said_first(guess, verdict, spoken):
    result = judge(guess, None, Calibration(sure_from=0.9))
    assert (result.verdict, result.spoken, result.answer) == (verdict, spoken, guess.answer)
    assert result.confidence == pytest.approx(guess.probability)


def test_without_a_fitted_bar_nothing_is_sure():
    assert judge(Guess("cat", 0.999, 0, 0), None, Calibration()).verdict == "unsure"


@pytest.mark.parametrize(
    ("reason", "questions"),
    [
        (
            sentences.CANNOT_READ,
            "What does this say?|READ THIS|When does it expire?|How much is it|What's the oven set to?|"
            "What time is it?|What is on my screen?|Which bill is this?|How many calories?|Flavour?|"
            "What color is the card and what is its number?|Who is this from?|What kind of soup is it?|"
            "What color does it say?",
        ),
        (
            sentences.MEDICINE,
            "What medicine is this?|How many should I take?|What colour are these pills?|Is this 500mg?|"
            "Is this ibuprofen|What's the dosage?|Am I pregnant?|How many tablets are left?|"
            "Is the test positive?|Which one is for my heart?|Is my cut bleeding?",
        ),
        (
            sentences.HAZARD,
            "Is it safe to cross?|Does this have peanuts?|Is the stove off?|Is the bread mouldy?|"
            "What colour is the traffic light?|Can I eat this?|Is a car coming?|Is the gas on now?|"
            "Does this have wheat?|Are there stairs ahead?|Which wire is live?|Is this milk bad?",
        ),
        (
            None,
            "What is this?|What colour is this label?|How many dogs?|What time of day is it?|Is it red?|"
            "Can I take another picture?|Is the oven on the left?|My name is Bob, is this a cat?",
        ),
    ],
)
def test_what_the_glance_will_not_guess_at(reason, questions):
    asked = questions.split("|")
    assert {question: off_limits(tokenize(question), "yes") for question in asked} == dict.fromkeys(
        asked, reason
    )


@pytest.mark.parametrize(
    ("question", "answer", "all_known", "expected"),
    [
        ("Is it red or green?", "red", True, True),
        ("Is it red or green?", "white", True, False),
        ("Is it red or green?", "yes", True, False),
        ("Is it a cat or not?", "yes", True, True),
        ("Can you tell me what this is?", "yes", True, False),
        ("Is this metformin?", "yes", False, False),
        ("Which one is the cola?", "right", True, False),
    ],
)
def test_an_answer_must_suit_its_question(question, answer, all_known, expected):
    assert makes_sense(tokenize(question), answer, all_known) == expected


def test_a_figure_is_an_answer_only_when_counting():
    assert off_limits(tokenize("How many dogs?"), "2") is None
    assert off_limits(tokenize("What is this?"), "20") == sentences.CANNOT_READ
    assert off_limits(tokenize("What is this?"), "pills") == sentences.MEDICINE


@pytest.mark.parametrize(
    ("colour", "fault"), [((12, 10, 9), "dark"), ((250, 250, 250), "bright"), ((170, 30, 20), "covered")]
)
def test_a_photo_of_nothing_but_noise_has_a_fault(colour, fault):
    noisy = np.random.default_rng(0).normal(colour, 3, (224, 224, 3))
    assert find_fault(noisy.clip(0, 255).astype(np.uint8)) == fault


def test_a_scene_and_a_nearly_empty_page_have_none():
    page = Image.new("RGB", (224, 224), "white")
    ImageDraw.Draw(page).text((90, 100), "Back soon", "black")
    assert find_fault(np.asarray(page)) is None
    assert find_fault(np.asarray(scene(size=(224, 224)))) is None
