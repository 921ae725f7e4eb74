import json

import pytest

from model import sentences
from model.example import Example
from model.glance import Glance
from model.photo import decode
from model.settings import Settings
from model.similarity.choosing import ranked
from model.similarity.lists import built_lists
from model.similarity.questions import SUGGESTIONS
from model.similarity.spelling import trigrams_of
from tests.commands import run
from tests.data_sets import write_photo
from tests.pictures import saved, scene


@pytest.fixture(scope="module")
def glance():
    return Glance(Settings())


@pytest.fixture(scope="module")
def look(glance):
    return glance.look(decode(saved(scene())).pixels)


def test_trigrams_are_the_papers():
    assert list(trigrams_of("cat")) == ["#ca", "cat", "at#"]


def test_built_lists_are_seeded_and_made_as_vqas():
    asked = [("What color is it?", f"colour {n % 5}") for n in range(10)]
    asked += [("Who is it?", f"popular {n % 10}") for n in range(50)] + [
        ("Why?", f"rare {n}") for n in range(40)
    ]
    examples = [Example(n, f"{n}.jpg", question, (answer,)) for n, (question, answer) in enumerate(asked)]
    lists = list(built_lists(examples))
    assert lists == list(built_lists(examples))
    for example, listed in zip(examples, lists, strict=True):
        assert len(set(listed)) == 18
        assert {example.answers[0], *(f"popular {n}" for n in range(10))} <= set(listed)
    assert all(sum(answer.startswith("colour") for answer in listed) >= 3 for listed in lists[:10])
    assert len({listed.index(e.answers[0]) for e, listed in zip(examples, lists, strict=True)}) > 10


def test_suggestions_take_nothing_for_granted(glance, look):
    assert len(set(glance.suggestions(look)) & SUGGESTIONS.keys()) == 3
    definite = {question.partition(" the ")[2] for question in SUGGESTIONS}
    assert definite == {"", "background?", "main colour?"}
    assert glance.suggestions(glance.look(decode(saved(scene().point(lambda _: 0))).pixels)) == []


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["aspirin", "candy"], sentences.MEDICINE),
        (["safe", "poison"], sentences.HAZARD),
        (["5 dollars", "20 dollars"], sentences.CANNOT_READ),
        (["yes", "no"], sentences.ASK_OPENLY),
        (["left", "right"], sentences.ASK_OPENLY),
        (["a cup", "the cup"], sentences.TOO_ALIKE),
        (["ball", "zxqvy"], sentences.never_learned("zxqvy")),
    ],
)
def test_the_glance_does_not_choose_what_it_cannot_see(glance, look, options, reason):
    result = glance.answer(look, "Which is it?", options)
    assert (result.answer, result.options, result.spoken) == (None, (), sentences.cannot_tell(reason))


def test_options_are_ranked_and_never_sure(glance, look):
    result = glance.answer(look, "What color is the ball?", ["Giraffe", "Red"])
    assert (result.verdict, result.spoken, result.confidence) == ("unsure", sentences.likeliest("Red"), None)
    assert [option for option, _ in result.options] == ["Red", "Giraffe"]
    assert sum(chance for _, chance in result.options) == pytest.approx(1)
    assert len(result.candidates) == 1000
    assert ranked(["red", "blue"], [3, 2], "glance").verdict == "cannot_tell"


def test_the_commands_for_one_photo(tmp_path):
    write_photo(photo := tmp_path / "ball.jpg", 0)
    assert set(run("suggest", photo).splitlines()) <= SUGGESTIONS.keys()
    assert "colour" in run("jeopardy", photo, "red").splitlines()[0]
    options = ["--option", "red", "--option", "giraffe", "--no-study"]
    assert run("ask", photo, "What color is it?", *options).strip() == sentences.likeliest("red")


def test_a_search_follows_its_folder(tmp_path):
    for number in range(3):
        write_photo(tmp_path / "album" / f"{number}.JPG", number)
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8 cut")

    def found():
        lines = run("search", tmp_path, "--json", typed="What color is it? red\n\nzebra\n").splitlines()
        assert len(lines) == 2
        return {row["photo"][-5]: row["relevance"] for row in json.loads(lines[0])["photos"]}

    before = found()
    assert list(before.values()) == sorted(before.values(), reverse=True)
    assert found() == before
    (tmp_path / "album/2.JPG").unlink()
    write_photo(tmp_path / "album/1.JPG", 0)
    assert found() == pytest.approx({"0": before["0"], "1": before["0"]}, abs=1e-5)
