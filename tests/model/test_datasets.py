import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.datasets import read_split
from model.problem import Problem
from tests.data_sets import write_json, write_vizwiz, write_vqa


@pytest.mark.parametrize("layout", ["v1", "v2", "flat"])
def test_vqa_layouts(tmp_path, layout):
    write_vqa(tmp_path, "train", [1], layout)
    write_vqa(tmp_path, "val", [5], layout)
    colour, count = read_split(tmp_path, "val")
    assert (colour.id, colour.question, colour.answers) == (50, "What color is the ball?", ("blue",) * 10)
    assert (count.answers[0], count.answer_type) == ("1", "number")
    assert Path(colour.photo).name == "COCO_val2014_000000000005.jpg"


@pytest.mark.parametrize("annotations", [".", "Annotations"])
def test_vizwiz_layouts(tmp_path, annotations):
    (example,) = read_split(write_vizwiz(tmp_path, "val", [4], annotations), "val")
    assert (example.id, example.answers[0]) == ("VizWiz_val_00000004.jpg", "green")


def test_photos_may_be_linked_even_in_a_loop(tmp_path):
    folder = write_vqa(tmp_path / "vqa", "val", [5])
    (folder / "val2014").rename(tmp_path / "coco")
    (folder / "val2014").symlink_to(tmp_path / "coco")
    (folder / "again").symlink_to(folder)
    assert Path(read_split(folder, "val")[0].photo).parent == tmp_path / "coco"


def test_json_as_windows_saves_it(tmp_path):
    path = write_vizwiz(tmp_path, "val", [4]) / "val.json"
    clean = read_split(tmp_path, "val")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=1), "utf-8-sig", newline="\r\n")
    assert read_split(tmp_path, "val") == clean


ROW = {"image": "VizWiz_val_00000004.jpg", "question": "What?"}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "has no val split"),
        (lambda path: path.write_bytes(path.read_bytes()[:90]), "cut off"),
        (lambda path: path.write_text(path.read_text(), "utf-16"), "UTF-8"),
        (lambda path: write_json(path, {}), "holds no questions"),
        (lambda path: write_json(path, [ROW]), "00004.jpg of .* has no answers"),
        (lambda path: write_json(path, [{"image": ROW["image"]}]), "Row 1 of .* no 'question' field"),
        (lambda path: write_json(path, [ROW | {"answers": ["red"]}]), "not in the official layout"),
        (lambda path: write_json(path, [ROW | {"image": "gone.jpg"}]), "photo gone.jpg"),
        (lambda path: write_vqa(path.parent, "val", [1]), "Found both"),
    ],
)
def test_a_faulty_folder_is_explained(tmp_path, damage, message):
    damage(write_vizwiz(tmp_path, "val", [4]) / "val.json")
    with pytest.raises(Problem, match=message):
        read_split(tmp_path, "val")


@given(st.sampled_from(["val.json", "val_questions.json", "val_annotations.json"]), st.data())
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
def test_any_damage_is_read_or_explained(tmp_path_factory, name, data):
    folder = tmp_path_factory.getbasetemp() / f"damaged-{name}"
    write_vizwiz(folder, "val", [1]) if name == "val.json" else write_vqa(folder, "val", [1], "flat")
    tokens = re.findall(r'"[^"]*"|\d+|\S', (folder / name).read_text())
    for at in data.draw(st.lists(st.integers(0, min(len(tokens) - 1, 45)), min_size=1, max_size=2)):
        tokens[at] = data.draw(
            st.sampled_from(["null", "[]", "{}", "1.5", "true", '""', '"\\ud800"', "", "[[1]]"])
        )
    (folder / name).write_text("".join(tokens))
    with suppress(Problem):
        assert all(example.answers for example in read_split(folder, "val"))
