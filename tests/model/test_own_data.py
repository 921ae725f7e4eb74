import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.datasets import read_split
from model.problem import Problem
from model.sheets import as_csv, read_rows

ROWS = [("café.jpg", "What is this, please?", "crème"), ("b.jpg", "How many?", "2")]
PLAIN = 'photo,question,answer\ncafé.jpg,"What is this, please?",crème\nb.jpg,How many?,2\n'


def folder_with(tmp_path, content, name="train.csv", photos=("café.jpg", "b.jpg")):
    (tmp_path / "photos").mkdir(exist_ok=True)
    for photo in photos:
        (tmp_path / "photos" / photo).touch()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path


def read(folder):
    return [(Path(e.photo).name, e.question, *e.answers) for e in read_split(folder, "train")]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("cp1252"),
        PLAIN.replace(",", "\t").replace("this\t", "this,").encode("utf-16"),
        "sep=;\nPhoto;Question;Answer\ncafé.jpg;What is this, please?;crème\nb.jpg;How many?;2\n;;\n",
        "My photos,,\n,,\n" + PLAIN.replace("\n", ",,\n") + "\n\n",
        'Answer ,x, Image,QUESTION\nCrème,x,CAFE\u0301.JPG, "What is this, please?"\ntwo,,b.jpg,How many?',
        PLAIN.replace("b.jpg", r"C:\Users\me\photos\b.jpg").replace("café", "photos/café"),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, content):
    assert read(folder_with(tmp_path, content)) == ROWS


def test_json_lines(tmp_path):
    rows = [dict(zip(("photo", "question", "answer"), row, strict=True)) for row in ROWS]
    content = "\r\n\r\n".join(map(json.dumps, rows)).replace('"2"', "2").encode("utf-8-sig")
    assert read(folder_with(tmp_path, content, "train.jsonl")) == ROWS
    assert read(tmp_path / "train.jsonl") == ROWS


def test_every_bad_row_is_named(tmp_path):
    bad = [
        "gone.jpg,What?,x",
        "b.jpg,What?,",
        "b.jpg,What, please?,x",
        "b.jpg,What?,?",
        "other/b.jpg,What?,x",
    ]
    with pytest.raises(Problem) as problem:
        read(folder_with(tmp_path, PLAIN + "\n".join([*bad, 'b.jpg,"What?,x', 'b.jpg,Why?",x'])))
    assert [line[:24] for line in problem.value.message.splitlines()[1:]] == [
        "Row 4: there is no photo",
        "Row 5: its answer is emp",
        "Row 6: it has more cells",
        'Row 7: its answer, "?", ',
        "Row 8: there is no photo",
        "Row 9: a quote opens in ",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('question,answer,photo\nWhat?,"cup,b.jpg\nWhat?,"pot",b.jpg', "Row 2: a quote"),
        *((f"{PLAIN}b.jpg,What?,{cell}", "Row 4: .* missing") for cell in ("#N/A", "n/a", "Err:502", "####")),
        *(
            (f'{PLAIN}b.jpg,What?,"{cell}"', "Row 4: .* other words")
            for cell in ("-5", "-5.5", "-18°C", "about -3", "-£5", "AB-", "£2,50", "1,5 l", "Vitamin A")
        ),
        (PLAIN + r"C:\Pictures\b.jpg,What?,x", r"Row 4: .* If it is \S*photos/b.jpg"),
        ("photo,question,answer,split\nb.jpg,What?,x,train\nb.jpg,Why?,y,val", "Row 2: its photo is in both"),
        ((PLAIN + "b.jpg,How much?,€5").encode("utf-16-le"), "UTF-8"),
        (PLAIN.replace("\n", "\r").encode("mac_roman"), "UTF-8"),
        (PLAIN.encode() + "b.jpg,What?,thé".encode("cp1252"), "UTF-8"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(Problem, match=message):
        read(folder_with(tmp_path, content))


@pytest.mark.parametrize(
    ("cell", "answer"),
    [
        ("€5", "€5"),
        ("Lego™", "lego™"),
        ("1,000", "1000"),
        ("T-shirt", "t shirt"),
        ("5%-10%", "5% 10%"),
        ("False", "no"),
        (False, "no"),
    ],
)
def test_an_answer_keeps_its_meaning(tmp_path, cell, answer):
    row = json.dumps({"photo": "b.jpg", "question": "What?", "answer": cell}, ensure_ascii=False)
    assert read(folder_with(tmp_path, row + "\n", "train.jsonl")) == [("b.jpg", "What?", answer)]


@pytest.mark.parametrize("split", ["train", "val"])
def test_a_photo_in_both_splits_is_found_across_two_sheets(tmp_path, split):
    folder_with(folder_with(tmp_path, PLAIN), as_csv([("b.jpg", "Why?", "y")]), "Validation.csv")
    with pytest.raises(Problem, match="its photo is in both"):
        read_split(tmp_path, split)


def test_a_column_of_splits_outranks_the_name_of_the_sheet(tmp_path):
    folder_with(tmp_path, "photo,question,answer,split\nb.jpg,What?,x,train\ncafé.jpg,Why?,y,val")
    assert [read_split(tmp_path, split)[0].answers for split in ("train", "val")] == [("x",), ("y",)]


def test_a_second_sheet_is_not_passed_over(tmp_path):
    with pytest.raises(Problem, match="Found both"):
        read(folder_with(folder_with(tmp_path, PLAIN), PLAIN, "more.csv"))


def test_two_photos_of_one_name_are_not_guessed_between(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/b.jpg").touch()
    with pytest.raises(Problem, match=r"Row 3: b\.jpg could be"):
        read(folder_with(tmp_path, PLAIN))


def test_a_photo_stays_in_its_split_as_the_sheet_grows(tmp_path):
    def splits(count):
        names = [f"{number}.jpg" for number in range(count)]
        folder_with(tmp_path, as_csv((name, "What?", "x") for name in names * 2), "mine.csv", names)
        return [{example.photo for example in read_split(tmp_path, split)} for split in ("train", "val")]

    (train, val), (more_train, more_val) = splits(30), splits(60)
    assert (len(more_train | more_val), more_train & more_val) == (60, set())
    assert train < more_train
    assert val < more_val


@given(st.text("=+-@'\",;\n aé1", min_size=1).filter(lambda text: text == text.strip()))
@settings(derandomize=True, max_examples=200, deadline=None)
def test_exported_text_is_no_formula_and_reads_back_the_same(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "export.csv"
    path.write_bytes(content := as_csv([("a.jpg", text, text)]))
    assert content.decode().split('"a.jpg","')[1].lstrip()[0] not in "=+-@"
    assert list(read_rows(path)) == [(2, {"photo": "a.jpg", "question": text, "answer": text})]


@given(st.binary(max_size=60), st.integers(0, len(PLAIN)), st.sampled_from(["train.csv", "train.jsonl"]))
@settings(derandomize=True, max_examples=200, deadline=None)
def test_any_sheet_is_read_or_explained(tmp_path_factory, junk, at, name):
    folder = tmp_path_factory.getbasetemp() / name
    folder.mkdir(exist_ok=True)
    try:
        examples = read_split(
            folder_with(folder, PLAIN.encode()[:at] + junk + PLAIN.encode()[at:], name), "train"
        )
    except Problem:
        return
    assert all(Path(example.photo).exists() and example.answers[0] for example in examples)
