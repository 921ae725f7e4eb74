import errno
import os
import subprocess
from unittest.mock import Mock

import pytest
import torch
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.server import SEESAY
from model import hub
from model.hearing import Hearing
from model.problem import FULL_DISK, FULL_GPU, Problem
from model.settings import Settings
from tests.commands import run
from tests.data_sets import write_photo, write_vqa
from tests.pictures import saved, scene


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (each.name, *sorted(each.labels.values())): each.value
        for family in families
        for each in family.samples
    }


def test_metrics_count_each_answer(client, eventually):
    before = samples(client)
    result = client.answer(client.upload(saved(scene())), "What is this?")
    verdicts = ("seesay_verdicts_total", *sorted([result["verdict"], "study"]))
    for key in (
        verdicts,
        *(("seesay_stage_seconds_count", stage) for stage in ("decode", "study_question", "answer")),
    ):
        eventually(lambda key=key: samples(client).get(key, 0) > before.get(key, 0))
    after = samples(client)
    assert after[verdicts] == before.get(verdicts, 0) + 1
    assert (
        after["seesay_stage_seconds_bucket", "+Inf", "answer"]
        == after["seesay_stage_seconds_count", "answer"]
    )
    assert after["seesay_queue_depth", "study"] == 0
    eventually(lambda: samples(client)["seesay_workers", "study"] == 1)


def doctor(**variables):
    ended = subprocess.run([SEESAY, "doctor"], env=os.environ | variables, capture_output=True, text=True)
    assert "Traceback" not in ended.stderr
    return ended.returncode, dict(line.split(": ", 1) for line in ended.stdout.splitlines())


def test_the_doctor_finds_a_running_service_well(server):
    status, said = doctor()
    assert (status, "glance on" in said["Workers"]) == (0, True), said


def test_the_doctor_says_how_to_mend_each_thing(redis_url, redis, tmp_path):
    cache = tmp_path / "hub/models--timm--vgg16.tv_in1k"
    (cache / "snapshots/abc").mkdir(parents=True)
    (cache / "snapshots/abc/model.safetensors").write_bytes(b"cut")
    (cache / "refs").mkdir()
    (cache / "refs/main").write_text("abc")
    variables = {"HF_HUB_CACHE": str(cache.parent), "SEESAY_DEVICE": "cuda", "CUDA_VISIBLE_DEVICES": ""}
    status, said = doctor(REDIS_URL=redis_url, SEESAY_MODEL="jeopardy", SEESAY_HOME=os.devnull, **variables)
    assert (status, [name for name in said if "OK" in said[name]]) == (1, ["Redis", "Prepared models"])
    assert "seesay worker glance" in said["Workers"]
    assert f"Delete {cache}" in said[hub.VGG]
    assert "not downloaded" in said[Settings().listener]
    redis.config_set("save", "60 1")
    assert '--save ""' in doctor(REDIS_URL=redis_url)[1]["Redis"]


@pytest.mark.parametrize("missing", ["model.safetensors", "config.json"])
def test_a_half_downloaded_model_is_explained(tmp_path, missing):
    for path in hub.fetch_model(Settings().listener).iterdir():
        (tmp_path / path.name).symlink_to(path)
    with (tmp_path / missing).open("rb") as file:
        start = file.read(500)
    (tmp_path / missing).unlink()
    (tmp_path / missing).write_bytes(start)
    with pytest.raises(Problem, match="cut short"):
        Hearing(str(tmp_path), torch.device("cpu"))
    with pytest.raises(Problem, match=f"{missing} is cut off"):  # As a worker starts, and for the doctor.
        hub.check_whole(tmp_path)


def test_a_full_gpu_is_explained(tmp_path, monkeypatch):
    write_photo(tmp_path / "ball.jpg", 0)
    monkeypatch.setattr("model.glance.Vgg", Mock(side_effect=torch.OutOfMemoryError("CUDA out of memory.")))
    assert FULL_GPU in run("ask", tmp_path / "ball.jpg", "--no-study", succeeds=False)


def test_a_full_disk_is_explained_and_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("SEESAY_HOME", str(tmp_path / "home"))
    data = write_vqa(tmp_path / "data", "val", range(3))
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    assert FULL_DISK in run("model", "promote", "bow", data, "--force", succeeds=False)
    assert "nothing to roll back" in run("model", "rollback", succeeds=False)
    assert not list(tmp_path.rglob("*.part"))
