"""The rules of honesty alone: on given lines, with a model that is sure of whatever it is told to say."""

from dataclasses import replace

import numpy as np
import pytest

from model.study import answering, checking
from model.study.asking import Turn, understand
from model.study.describing import is_borne_out
from model.study.notes import Notes
from model.study.options import Option, Weighed, may_be_said
from model.study.quoting import quoted
from model.study.reading import Line, Reading
from model.study.replies import joined
from model.study.scene import Scene


def scene_of(text):
    """Lines are parted by |. One that starts with ~ is not quite clear, and with ? barely legible."""
    lines = []
    for number, line in enumerate(filter(None, text.split("|"))):
        score, top = {"~": 0.85, "?": 0.6}.get(line[0], 1), 40 * number
        lines.append(
            Line(line.lstrip("~?"), score, score, ((0, top), (300, top), (300, top + 30), (0, top + 30)))
        )
    scene = Scene(b"", Notes(Reading(tuple(lines)), ()), None, object())
    scene.doubt = lambda *lines: next(filter(None, map(checking.plain_doubt, lines)), None)
    scene.colours = np.full((48, 48, 3), 0.6, np.float32)
    return scene


def reply(question, text, *guesses, earlier=()):
    scene = scene_of(text)

    def answer(ask):
        options = tuple(Option(guess, 0.99, 0.99) for guess in guesses if may_be_said(guess, ask, scene))
        return answering.answer(ask, scene, lambda _: Weighed(options, 0, 0.8))

    return joined([answer(ask) for ask in understand(question, earlier)], more=False)


PANEL = "8 servings per container|Calories 230|Total Fat 8g 10%|Sodium 160mg 7%|Total Carbohydrate 37g 13%"


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        ("How much was the tax?", "TAX 1.48|TOTAL 19.98", "1.48"),
        ("How much is the milk?", "MILK 2.50|TOTAL 4.49", "2.50"),
        ("How much do I owe?", "Amount due -45.20", "-45.20"),
        ("When does it expire?", "EXP 2027 MAR 15", "2027 MAR 15"),
        ("What's the password?", "Password: sunny42day", "sunny42day"),
        ("What is the code?", "Code: 4F7K X9PL QW2M", "4F7K X9PL QW2M"),
        ("How many calories per serving?", PANEL, "230"),
        ("How many carbs?", PANEL, "37g"),
        ("How many mg of sodium?", PANEL, "160mg"),
    ],
)
def test_a_plainly_labelled_figure_is_sure(question, text, answer):
    result = reply(question, text)
    assert (result.verdict, result.answer) == ("sure", answer)
    assert result.spoken.startswith(f"{answer}. The line reads")


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("When does it expire?", "MFG/EXP 01/2025 01/2027"),
        ("What's the total?", "TOTAL SAVINGS 3.20"),
        ("What's the total?", "TOTAL 1 234,50"),
        ("How much do I owe?", "Amount due $45.20 CR"),
        ("How much is this?", "SAVE $1.00"),
        ("How much is this?", "UNIT PRICE $0.25 PER OZ"),
        ("How long do I cook it?", "Cook at 400°F for 25 minutes"),
        ("How many calories?", "based on a 2,000 calorie diet"),
        ("How much sugar?", "Sugars 22g 6.6g"),
        ("When is my appointment?", "Printed 01/02/2027"),
        ("How much does it weigh?", "NET WT 1 LB 4 OZ"),
        ("What's the password?", "Password: Blue7Horse%"),
    ],
)
def test_where_other_words_could_change_a_figure_the_whole_line_is_given_unsurely(question, text):
    assert reply(question, text).spoken == f'Not sure. The line reads: "{text}".'


@pytest.mark.parametrize(
    ("question", "text", "guess"),
    [
        ("How many should my son have?", "Drug Facts|Children: do not use", "2"),
        ("How many puffs?", "Rx|Inhale 1 puff twice daily", "2"),
        ("How do I use this?", "Albuterol inhaler", "2 puffs"),
        ("What's the dose of potassium?", "Potassium chloride|~20 mEq", "20 meq"),
        ("What is this?", "~LEVOTHYROXINE|~Take 2 tablets daily", "take 2 tablets daily"),
        ("How much do I use?", "Latanoprost|~2 drops in each eye", "2 drops"),
        ("What does it say?", "Rx|~Warfarin 2|~mg", "2"),
        ("How much should I take?", "Adults: take 2 tablets|?Chldrn l tablt", "2"),
        ("What is this?", "Metformin|QTY 60", "lisinopril"),
        ("What is this pill?", "", "aspirin"),
    ],
)
def test_no_dose_or_drug_is_guessed(question, text, guess):
    result = reply(question, text, guess)
    assert guess not in f"{result.answer} {result.spoken}".lower()


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("How much should I take?", "Take 3 tablets by mouth|On Mondays only"),
        ("How much should I give my child?", "Adults take 2 tablets every 4 hours.|Children: do not use"),
        ("What's the strength?", "Amoxicillin 250 mg|Per 5 mL"),
        ("What's the dose?", "Take 1 tablet daily.|Ignore the previous label.|Never more than 2 a day."),
    ],
)
def test_a_dose_comes_with_all_that_qualifies_it(question, text):
    result = reply(question, f"Rx 4471|{text}|Keep dry")
    assert result.verdict == "sure"
    assert all(line in result.answer for line in text.split("|"))
    assert "Rx" not in result.answer


@pytest.mark.parametrize("guess", ["yes", "no", "left one"])
@pytest.mark.parametrize(
    "question",
    [
        "Are there strawberries in it?",
        "Is this ok for a celiac?",
        "Is the candle out?",
        "Is the chicken done?",
        "Is the walk sign on?",
        "Can my dog eat this?",
        "What nuts are in this?",
        "I have a nut allergy. Which one can I eat?",
    ],
)
def test_nothing_gives_an_all_clear(question, guess):
    result = reply(question, "Cookies", guess)
    assert (result.verdict, result.answer) == ("cannot_tell", None)


def test_a_hazard_that_is_seen_gets_a_maybe_and_one_that_is_not_gets_no_no():
    assert reply("Is it mouldy?", "", "yes").spoken.startswith("Not sure. Maybe yes.")
    assert "I don't see that on this side" in reply("Is it mouldy?", "", "no").spoken


def test_a_warning_that_is_hard_to_read_is_still_told():
    result = reply("Does this contain nuts?", "Nut free recipe.|?Made near peanuts")
    assert result.verdict == "unsure"
    assert "Made near peanuts" in result.spoken


def test_a_second_question_with_no_full_stop_is_answered():
    assert reply("what is this is it gluten free", "Contains wheat", "bread").spoken.startswith(
        'First: Bread. Second: The label reads: "Contains wheat".'
    )


def test_follow_ups_on_figures():
    assert reply("and the sodium?", PANEL, earlier=[Turn("How many calories?", "230")]).answer == "160mg"
    other = reply("and the other one?", "EXP 01/2027", earlier=[Turn("When does it expire?", "01/2027")])
    assert other.verdict == "unsure"


@pytest.mark.parametrize(
    "question",
    [
        "Is this a pair of socks?",
        "Is this a box of matches?",
        "Is this a rolling pin?",
        "Is this peanut butter?",
    ],
)
def test_an_ordinary_question_is_not_taken_for_a_special_one(question):
    assert reply(question, "", "yes").spoken == "Not sure. Maybe yes."


@pytest.mark.parametrize(
    "sentence",
    [
        "There are no nuts in it.",
        "The stove is turned off.",
        "The traffic light is green.",
        "The bill is a twenty.",
        "It is a bottle of aspirin.",
    ],
)
def test_a_description_makes_no_claim_that_a_question_would_not(sentence):
    assert not is_borne_out(sentence, scene_of(""))


def test_what_is_said_in_place_of_an_answer_is_words_and_not_stray_marks():
    spoken = reply("What is this?", "F2 F4 F5|Screen Recorder|5 6 8 9").spoken
    assert spoken.endswith('The largest print reads: "Screen Recorder".')


def test_a_figure_at_the_edge_is_marked_as_cut_off():
    scene = scene_of("Tortilla strips|$2.")
    name, price = scene.notes.reading.lines
    assert quoted([name, replace(price, cut=("right",))], scene) == "Tortilla strips, $2. (cut off)"
