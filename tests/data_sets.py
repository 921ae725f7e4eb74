"""Tiny data sets in the official layouts. The answer is the ball's colour, which only the photo holds."""

import json

from tests.pictures import saved, scene

COLOURS = ["red", "green", "blue"]
YEARS = {"train": "train2014", "val": "val2014", "test": "test2015"}


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def write_photo(path, number):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(saved(scene(COLOURS[number % 3], number, (96, 72))))


def ten(answer):
    return [{"answer": answer, "answer_id": number} for number in range(1, 11)]


def write_vqa(folder, split, numbers, layout="v2"):
    part, prefix = YEARS[split], "v2_" if layout == "v2" else ""
    questions, annotations = [], []
    for number in numbers:
        write_photo(
            folder / ("images" if layout == "flat" else part) / f"COCO_{part}_{number:012}.jpg", number
        )
        asked = [
            ("What color is the ball?", COLOURS[number % 3], "other"),
            ("How many balls are there?", "One", "number"),
        ]
        for offset, (question, answer, kind) in enumerate(asked):
            ids = {"question_id": number * 10 + offset, "image_id": number}
            questions.append(ids | {"question": question})
            annotations.append(ids | {"answer_type": kind, "answers": ten(answer)})
    stem = split if layout == "flat" else f"mscoco_{part}"
    task = "" if layout == "flat" else "OpenEnded_"
    write_json(folder / f"{prefix}{task}{stem}_questions.json", {"info": {}, "questions": questions})
    if layout == "v1":
        write_json(folder / f"MultipleChoice_{stem}_questions.json", {"questions": questions})
    if split != "test":
        write_json(folder / f"{prefix}{stem}_annotations.json", {"annotations": annotations[::-1]})
    return folder


def write_vizwiz(folder, split, numbers, annotations="."):
    rows = []
    for number in numbers:
        name = f"VizWiz_{split}_{number:08}.jpg"
        write_photo(folder / split / name, number)
        row = {"image": name, "question": "Hello, what colour is this please"}
        if split != "test":
            row |= {"answers": ten(COLOURS[number % 3]), "answer_type": "other", "answerable": 1}
        rows.append(row)
    write_json(folder / annotations / f"{split}.json", rows)
    return folder
