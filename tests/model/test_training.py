import json
import shutil
from pathlib import Path

import pytest
import torch
from PIL import Image

from model import epochs
from model.bundle import load_answerer
from model.example import Example
from model.manifest import SHIPPED, read_bundle
from model.problem import Problem
from model.training import hold_out
from tests.commands import run
from tests.data_sets import write_photo, write_vizwiz, write_vqa


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_vqa(folder / "vqa", "train", range(45))
    write_vizwiz(folder / "vizwiz", "train", range(50, 59))
    (folder / "glove.txt").write_text("what 1 0 0\ncolor 0 1 0\nmany 0 0 1\nis 1 1 0\n")
    return folder


def train(data, out, *options, **expected):
    recipe = [
        "--word-vectors",
        data / "glove.txt",
        "--epochs",
        5,
        "--batch-size",
        8,
        "--learning-rate",
        0.001,
    ]
    return run("model", "train", data / "vqa", data / "vizwiz", "--out", out, *recipe, *options, **expected)


@pytest.fixture(scope="module")
def bundle(data):
    train(data, data / "bundle")
    return data / "bundle"


def test_training_learns_from_the_photo(bundle, tmp_path):
    folder = write_vqa(tmp_path, "val", range(100, 109))
    scores = json.loads(run("model", "evaluate", folder, "--model", bundle, "--json"))
    assert scores["by_answer_type"] == {"number": 100, "other": 100}
    assert (scores["questions"], scores["accuracy"], scores["wrong_photo_accuracy"]) == (18, 100, 50)
    assert Image.open(bundle / "curves.png").width > 500


def test_an_interrupted_run_ends_as_an_unbroken_one(data, bundle, tmp_path, monkeypatch):
    whole_epoch = epochs.Learner.learn

    def interrupted(*arguments):
        if arguments[-1] == 2:
            raise KeyboardInterrupt
        return whole_epoch(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(epochs.Learner, "learn", interrupted)
        train(data, tmp_path, succeeds=False)
    assert "other data or options" in train(data, tmp_path, "--seed", 1, succeeds=False)
    assert "Going on after epoch 2" in train(data, tmp_path)
    assert (tmp_path / "manifest.json").read_text() == (bundle / "manifest.json").read_text()


def test_training_never_overwrites_a_bundle(data, bundle):
    assert "not empty" in train(data, bundle, succeeds=False)


def test_a_photo_is_held_out_whole_across_data_sets():
    sources = {
        name: [Example(n, f"/{name}/{n // 3}.jpg", "What?", ("x",)) for n in range(size)]
        for name, size in (("v1", 9000), ("v2", 600))
    }
    learned, held = hold_out(sources)
    learned_photos = {Path(example.photo).name for example in learned}
    assert not learned_photos & {Path(example.photo).name for part in held.values() for example in part}
    assert len(held["v2"]) == 240
    assert len(learned) + len(held["v1"]) + len(held["v2"]) == 9600


@pytest.mark.parametrize(
    ("write", "first"),
    [
        (write_vqa, {"question_id": 2010, "answer": "red"}),
        (write_vizwiz, {"image": "VizWiz_test_00000201.jpg", "answer": "red"}),
    ],
)
def test_a_challenge_results_file(bundle, tmp_path, write, first):
    folder = write(tmp_path / "data", "test", [201, 202])
    run(
        "model",
        "evaluate",
        folder,
        "--model",
        bundle,
        "--split",
        "test",
        "--results",
        tmp_path / "results.json",
    )
    assert json.loads((tmp_path / "results.json").read_text())[0] == first


def test_features_are_extracted_once_and_again_when_a_photo_changes(tmp_path):
    photo = write_vizwiz(tmp_path, "val", [1, 2, 3]) / "val/VizWiz_val_00000002.jpg"
    command = ("model", "features", tmp_path, "--split", "val")
    assert run(*command).startswith("Extracted 3 ")
    assert run(*command).startswith("Extracted 0 ")
    write_photo(photo, 7)
    assert run(*command).startswith("Extracted 1 ")
    photo.write_bytes(photo.read_bytes()[:700])
    assert f"{photo}: That photo is cut off" in run(*command, succeeds=False)


def test_ask_uses_the_chosen_bundle(bundle, tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_MODEL", str(bundle))
    write_photo(tmp_path / "ball", 302)
    result = json.loads(run("ask", tmp_path / "ball", "What color is the ball?", "--json"))
    assert (result["state"], result["answer"], len(result["candidates"])) == ("done", "blue", 4)
    assert "not a photo" in run("ask", __file__, succeeds=False)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("weights.safetensors", "", "damaged"),
        ("calibration.json", '{"sure_from": 0}', "damaged"),
        ("manifest.json", "[]", "damaged"),
        ("manifest.json", '{"format": 2}', "newer Seesay"),
    ],
)
def test_a_changed_bundle_is_refused(bundle, tmp_path, name, content, message):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    (copy / name).write_text(content)
    with pytest.raises(Problem, match=message):
        load_answerer(read_bundle(copy), "", torch.device("cpu"))


def test_the_shipped_bundle_is_small_and_is_sure_only_on_its_own_vgg():
    bundle = read_bundle("lstm")
    digest = bundle.manifest.hub["timm/vgg16.tv_in1k"]
    own, other = (load_answerer(bundle, weights, torch.device("cpu")) for weights in (digest, "other"))
    assert len(own.vocabulary.answers) == 1000
    assert own.calibration.sure_from >= 0.9
    assert other.calibration.sure_from is None
    assert sum(path.stat().st_size for path in (SHIPPED / "lstm").iterdir()) <= 20_000_000


def test_results_never_overwrite_the_data(tmp_path):
    answers = write_vizwiz(tmp_path, "val", [1]) / "val.json"
    assert "part of the data set" in run("model", "evaluate", tmp_path, "--results", answers, succeeds=False)


def test_a_damaged_feature_cache_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_HOME", str(tmp_path / "home"))
    command = ("model", "features", write_vizwiz(tmp_path, "val", [1]), "--split", "val")
    run(*command)
    next(tmp_path.glob("home/features/*")).write_bytes(b"junk" * 999)
    assert "delete the features folder" in run(*command, succeeds=False)
