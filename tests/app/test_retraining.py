"""The loop of docs/retraining.md, with a real service."""

import json
import os
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from unittest.mock import DEFAULT, Mock

import pytest
import torch
from click.testing import CliRunner
from PIL import Image, ImageDraw

from app import ROOT
from app.cli import seesay
from benchmarks.server import Client, serving
from model.bundle import load_answerer, load_matcher, recalibrated
from model.glance import Glance
from model.manifest import SHIPPED, read_bundle
from model.photo import decode
from model.retraining.donations import Donations
from model.retraining.live import live_bundle, put_live, roll_back
from model.settings import Settings
from model.sheets import as_csv
from tests.commands import run
from tests.data_sets import write_vqa
from tests.pictures import quarters, saved, scene
from worker.bundles import LIVE, publish
from worker.following import Follower

WHOSE = "Whose trinket is this?"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


def trinket(number):
    """A photo, and an answer that no shipped bundle has."""
    if number % 2:
        return saved(scene("purple", number)), "zorbly"
    stripes = Image.new("RGB", (320, 240), "white")
    for x in range(number % 13, 320, 20 + number % 7):
        ImageDraw.Draw(stripes).line((x, 0, x + number, 240), "navy", 8)
    return saved(stripes), "quaxel"


def answer(client, data):
    return client.answer(client.upload(data), WHOSE)["candidates"][0]["answer"]


def test_the_documented_loop(home, eventually):
    lines = re.findall(r"^seesay (.*?)(?: +#.*)?$", (ROOT / "docs/retraining.md").read_text(), re.MULTILINE)
    *forward, back = map(shlex.split, lines)
    new = trinket(101)[0]
    with serving(["--no-study"], SEESAY_RATE_LIMIT="off") as server, Client(server.url) as client:
        receipts = []
        for data, correction in map(trinket, range(60)):
            question = client.ask(client.upload(data), WHOSE)
            list(client.events(question))
            mark = {"right": False, "correction": correction, "donate": True}
            receipts.append(
                client.post(f"/api/v1/questions/{question}/feedback", json=mark).json()["donation"]
            )
        ids = {"ID": receipts[:1], "ID...": receipts[1:], "OTHER_ID": receipts[:1]}
        done, answers = Event(), []

        def keep_asking():
            while not done.wait(0.2):
                answers.append(answer(client, new))

        with ThreadPoolExecutor() as pool:
            try:
                for words in forward:
                    if words[1] == "promote":
                        asking = pool.submit(keep_asking)
                    run(*(each for word in words for each in ids.get(word, [word])))
                eventually(lambda: "zorbly" in answers or asking.done())
            finally:
                done.set()
        asking.result()
        assert answers[0] != answers[-1] == "zorbly"
        # It has not come to take every photo for a trinket.
        other = client.answer(client.upload(saved(quarters())), "What is this?")
        assert other["answer"] not in ("zorbly", "quaxel")

    shutil.rmtree("tuned")
    with serving(["--no-study"]) as server, Client(server.url) as client:
        assert answer(client, new) == "zorbly"
        assert len(json.loads(run("model", "donations", "list", "--json"))["donations"]) == 59
        assert "below the live" in run("model", "promote", "lstm", "donated", succeeds=False)
        run(*back)
        eventually(lambda: answer(client, new) != "zorbly")
        assert client.delete(f"/api/v1/donations/{receipts[1]}").status_code == 204
    assert "took out 1 photos" in run("model", "donations", "export", "donated")
    assert len(os.listdir("donated/photos")) == 58


def test_a_damaged_bundle_never_goes_live(tmp_path, home):
    data = write_vqa(tmp_path / "data", "val", range(3))
    weights = shutil.copytree(SHIPPED / "bow", tmp_path / "bow") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    assert "damaged" in run("model", "promote", tmp_path / "bow", data, "--force", succeeds=False)
    whole = read_bundle("bow")
    type(whole).made("", whole.manifest.model_copy(update={"network": "lstm"}), whole.files).write(
        tmp_path / "odd"
    )
    assert "damaged" in run("model", "promote", "odd", data, "--force", succeeds=False)
    assert "nothing to roll back" in run("model", "rollback", succeeds=False)

    for name in ("language", "bow"):
        run("model", "promote", name, data, "--force")
    assert live_bundle(Settings(), "glance").manifest.network == "bow"
    (home / "bundles" / live_bundle(Settings(), "glance").id / "vocabulary.json").write_text("{}")
    assert live_bundle(Settings(), "glance").manifest.network == "language"
    assert "damaged" in run("model", "list")


def test_an_overconfident_bundle_is_brought_down(tmp_path):
    data, cpu = write_vqa(tmp_path / "data", "val", range(12)), torch.device("cpu")
    bundle = read_bundle("language")
    boastful = replace(load_answerer(bundle, "", cpu).calibration, weights=(4, 0, 0, 0, 0, 0), sure_from=0.9)
    recalibrated(bundle, boastful).write(tmp_path / "boastful")
    before = json.loads(run("model", "evaluate", data, "--model", "boastful", "--json"))
    assert "overconfident" in run("model", "promote", "boastful", data, "--force")
    after = json.loads(run("model", "evaluate", data, "--json"))
    assert after["calibration_error"] < before["calibration_error"] / 2
    assert after["verdicts"]["sure"]["count"] == 0


def test_a_worker_with_another_disk_follows_and_outlasts_an_emptied_redis(home, tmp_path, redis):
    theirs = Settings(home=tmp_path / "theirs")
    glance, pixels = Glance(theirs), decode(saved(scene())).pixels
    follower = Follower(redis, glance, theirs)

    def looked():
        follower.catch_up()
        return glance.answer(glance.look(pixels), "What is this?").looked

    put_live(home, read_bundle("attention"))
    publish(redis, home)
    redis.hset(LIVE, "glance/weights.safetensors", b"damaged on the way")
    assert looked() is None
    put_live(home, read_bundle("jeopardy"))
    publish(redis, home)
    assert looked()
    redis.flushall()
    assert looked()
    roll_back(home), roll_back(home)
    publish(redis, home)
    assert looked() is None


def test_a_worker_that_lacked_the_memory_to_change_over_tries_again(home, redis, monkeypatch):
    glance = Glance(Settings())
    put_live(home, bundle := read_bundle("bow"))
    publish(redis, home)
    monkeypatch.setattr("worker.following.RETRY_SECONDS", 0)
    monkeypatch.setattr(glance, "serve", Mock(wraps=glance.serve, side_effect=[MemoryError, DEFAULT]))
    follower = Follower(redis, glance, Settings())
    for _ in range(3):
        follower.catch_up()
    assert (glance.serving["glance"], glance.serve.call_count) == (bundle.id, 2)


def test_fine_tuning_names_the_answers_that_it_cannot_give(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.jpg").write_bytes(trinket(number)[0])
    rows = [(f"{number}.jpg", WHOSE, each) for number in range(20) for each in ("zorbly", f"own{number}")]
    (tmp_path / "train.csv").write_bytes(as_csv(rows))
    said = CliRunner().invoke(seesay, "model train . --from bow --out tuned --epochs 1").stderr
    listed = load_answerer(read_bundle("tuned"), "", torch.device("cpu")).vocabulary.answers
    assert set() < set(re.findall(r"own\d+", said)) == {answer for *_, answer in rows} - set(listed)


def test_a_fine_tuned_choice_is_no_bolder_than_its_parent(tmp_path):
    data = write_vqa(tmp_path / "data", "train", range(30))
    run("model", "train", data, "--from", "choice", "--out", "tuned")
    tuned, parent = (load_matcher(read_bundle(name), torch.device("cpu")) for name in ("tuned", "choice"))
    assert tuned.network.gamma <= parent.network.gamma


def test_review_needs_an_answer_and_prints_text_as_text(home):
    Donations(Settings()).add("ab" * 16, "\x1b[2J\nWhat?", "Not sure.", "", b"photo")
    assert r"\x1b[2J\nWhat?" in run("model", "donations", "list")
    assert "no answer" in run("model", "donations", "accept", "abab", succeeds=False)
    assert "Wrote 0 questions" in run("model", "donations", "export", "out")
    run("model", "donations", "accept", "abab", "--answer", "=mug")
    assert "Wrote 1 questions" in run("model", "donations", "export", "out")
    assert "something other" in run("model", "donations", "export", home, succeeds=False)
