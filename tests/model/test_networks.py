"""Every network, through the same commands, on balls whose colour only the photo holds."""

import json
from functools import cache

import numpy as np
import pytest
from PIL import Image

from model.manifest import SHIPPED, read_bundle
from model.recipe import RECIPES
from model.regions import GRID, lit, place
from model.sheets import as_csv
from tests.commands import run
from tests.data_sets import write_photo, write_vqa

BALL = "What color is the ball?"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_vqa(folder / "vqa", "train", range(45))
    write_vqa(folder / "vqa", "val", range(100, 109))
    write_photo(folder / "blue.jpg", 302)
    (folder / "glove.txt").write_text(
        "what 1 0 0\ncolor 0 1 0\nmany 0 0 1\nred 1 1 0\ngreen 0 1 1\nblue 1 0 1\n"
    )
    return folder


@pytest.fixture(scope="module")
def trained(data):
    @cache
    def train(network, *options):
        out = data / f"{network}{len(options)}"
        recipe = ["--word-vectors", data / "glove.txt", "--epochs", 8, "--batch-size", 8]
        run("model", "train", data / "vqa", "--network", network, "--out", out, *recipe, *options)
        return out

    return train


def scores(data, bundle):
    return json.loads(run("model", "evaluate", data / "vqa", "--model", bundle, "--json"))


def predicted(bundle, *options):
    return json.loads(run("model", "predict", "--model", bundle, "--json", *options))


@pytest.mark.parametrize("network", ["bow", "attention"])
def test_an_answerer_learns_from_the_photo(data, trained, network):
    assert scores(data, trained(network))["accuracy"] == 100
    assert predicted(trained(network), "--photo", data / "blue.jpg", "--question", BALL)["answer"] == "blue"


def test_language_never_sees_the_photo(data, trained):
    found = scores(data, trained("language"))
    assert found["accuracy"] == found["wrong_photo_accuracy"] == 66.67


def test_attention_is_drawn_and_said(data, trained, tmp_path):
    options = ["--photo", data / "blue.jpg", "--draw", tmp_path / "looked.png"]
    assert "Only an attention" in run("model", "predict", *options, succeeds=False)
    assert predicted(trained("attention"), *options)["looked"]
    assert Image.open(tmp_path / "looked.png").size == (96, 72)
    assert "new file" in run("model", "predict", "--model", "attention", *options, succeeds=False)


@pytest.mark.parametrize(
    ("row", "column", "words"),
    [(6, 0, "lower left"), (0, 6, "upper right"), (3, 3, "middle"), (3, 5, "right")],
)
def test_words_and_picture_agree_on_the_place(row, column, words):
    attended = np.zeros((GRID, GRID), np.float32)
    attended[row, column] = 1
    assert place(attended.ravel()) == words
    light = np.asarray(lit(Image.new("RGB", (140, 70), "white"), attended.ravel()))[..., 0]
    y, x = np.unravel_index(light.argmax(), light.shape)
    assert (y // 10, x // 20) == (row, column)


def test_even_attention_names_no_place():
    assert place(np.full(GRID * GRID, 1 / GRID**2, np.float32)) == "whole photo"


def test_choice_builds_lists_and_says_so(data, trained):
    found = scores(data, trained("choice"))
    assert (found["accuracy"], found["chance"], found["lists"]) == (100, 25, "built by Seesay, seeded")
    options = ["--question", BALL, "--option", "Red", "--option", "Blue"]
    assert predicted(trained("choice"), "--photo", data / "blue.jpg", *options)["answer"] == "Blue"


def test_choice_uses_official_lists(trained, tmp_path):
    write_vqa(tmp_path / "vqa", "val", range(100, 103), "v1")
    path = tmp_path / "vqa/MultipleChoice_mscoco_val2014_questions.json"
    rows = [row | {"multiple_choices": ["One", "zebra"]} for row in json.loads(path.read_text())["questions"]]
    path.write_text(json.dumps({"questions": rows}))
    found = scores(tmp_path, trained("choice"))
    assert (found["lists"], found["by_answer_type"]) == ("official", {"number": 100, "other": 0})


def test_retrieval_counts_only_the_exact_partner(data, trained):
    found = scores(data, trained("image-retrieval"))
    assert (found["documents"], found["chance_at"]["1"], found["recall_at"]["10"]) == (9, 11.11, 100)
    # One of three balls of its colour comes first, and one of all nine for the count.
    assert found["recall_at"]["1"] == 22.22
    found = scores(data, trained("qa-retrieval"))
    assert (found["documents"], found["chance_at"]["1"], found["recall_at"]["1"]) == (18, 5.56, 16.67)
    assert list(found["recall_at"]) == ["1", "10", "100", "200", "1000", "2000"]


@pytest.mark.parametrize("transferred", [False, True])
def test_jeopardy_counts_the_same_wording(data, trained, transferred):
    bundle = trained("jeopardy", *(("--from", trained("choice")) if transferred else ()))
    found = scores(data, bundle)
    assert (found["documents"], found["chance_at"]["1"], found["recall_at"]["1"]) == (18, 50, 100)
    options = ["--photo", data / "blue.jpg", "--answer", "blue", "--among", data / "vqa"]
    assert predicted(bundle, *options)["questions"][0] == BALL


def test_retrieval_predicts(data, trained):
    among = ["--among", data / "vqa"]
    pairs = predicted(trained("qa-retrieval"), "--photo", data / "blue.jpg", *among)["pairs"]
    assert pairs[0] == {"question": BALL, "answer": "blue"}
    photos = predicted(trained("image-retrieval"), "--question", BALL, "--answer", "green", *among)["photos"]
    assert [int(row["photo"][-7:-4]) % 3 for row in photos] == [1] * 5


@pytest.mark.parametrize("network", ["attention", "choice"])
def test_fine_tuning_learns_new_words_and_answers(tmp_path, network):
    names = ["zorbly", "quaxel", "blimp"]
    for number in range(45):
        write_photo(tmp_path / f"{number}.jpg", number)
    rows = [(f"{number}.jpg", "Whose frobnicator is this?", names[number % 3]) for number in range(45)]
    (tmp_path / "mine.csv").write_bytes(as_csv(rows))
    recipe = ["--epochs", 5, "--learning-rate", 0.002] if network == "attention" else ["--epochs", 30]
    run("model", "train", tmp_path / "mine.csv", "--from", network, "--out", tmp_path / "out", *recipe)
    assert {"frobnicator"} <= set(json.loads((tmp_path / "out/vocabulary.json").read_text())["words"])
    found = json.loads(run("model", "evaluate", tmp_path / "mine.csv", "--model", tmp_path / "out", "--json"))
    assert found["accuracy"] == 100


def test_a_mistaken_command_says_what_is_missing(data, tmp_path):
    photo = ["--photo", data / "blue.jpg"]
    assert "needs --answer" in run("model", "predict", "--model", "jeopardy", *photo, succeeds=False)
    assert "takes no --answer" in run("model", "predict", *photo, "--answer", "x", succeeds=False)
    train = ["model", "train", data / "vqa", "--out", tmp_path, "--network", "bow", "--from", "lstm"]
    assert "cannot start from" in run(*train, succeeds=False)


def test_every_network_ships_within_the_limit():
    assert [read_bundle(name).manifest.network for name in RECIPES] == list(RECIPES)
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()) <= 60_000_000
