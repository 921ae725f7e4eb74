import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import zxingcpp
from redis import Redis

from app import ROOT
from app.certificate import certificate
from app.embedded_redis import embedded_redis
from benchmarks.server import SEESAY, Client, serving
from model import hub
from model.settings import Settings
from tests.pictures import saved, scene

BALL = saved(scene())


def answers(client):
    return client.answer(client.upload(BALL), "What is this?")["state"] == "done"


def running(processes):
    return [
        process for process in processes if process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_it_starts_offline_and_leaves_no_process_behind(server, eventually, stop):
    with serving(HF_HUB_OFFLINE="1") as started, Client(started.url) as client:
        assert answers(client)
        family = psutil.Process(started.process.pid).children(recursive=True)
        assert len(family) == 6  # Redis, two workers, two of gunicorn and a decoder
        started.process.send_signal(stop)
        status = started.process.wait()
        if stop == signal.SIGINT:
            assert (status, running(family)) == (0, [])
        eventually(lambda: not running(family))


def test_a_killed_worker_takes_the_conversion_of_its_model_with_it(redis_url, tmp_path, eventually):
    def has_weights(child):
        with suppress(psutil.Error):
            return any(each.path.startswith(str(weights)) for each in child.memory_maps())

    weights = (hub.fetch_model(Settings().reasoner) / hub.WEIGHTS).resolve()
    variables = os.environ | {
        "REDIS_URL": redis_url,
        "HF_ASSETS_CACHE": str(tmp_path),
        "SEESAY_DEVICE": "cpu",
    }
    with psutil.Popen([SEESAY, "worker", "study"], env=variables) as worker:
        try:
            converters = eventually(lambda: list(filter(has_weights, worker.children())))
        finally:
            worker.kill()
    eventually(lambda: not running(converters))
    assert not list(tmp_path.rglob("network"))


def scanned(printed):
    """The QR code as a dark terminal shows it, two rows to a character."""
    rows = [row for row in printed.splitlines() if row and set(row) <= set("█▀▄ ")]
    lit = [[sign in half for sign in row] for row in rows for half in ("█▀", "█▄")]
    return zxingcpp.read_barcode(np.kron(lit, np.full((6, 6), 255)).astype(np.uint8)).text


def test_the_lan_is_served_over_https_and_an_outside_redis_is_used(home, redis_url, redis):
    with serving(["--lan", "--workers", "2", "--no-study"], REDIS_URL=redis_url) as started:
        with Client(started.url, verify=False) as stranger:
            assert stranger.post("/api/v1/photos").status_code == 401
            trust = ssl.create_default_context(cadata=stranger.get("/certificate.crt").content)
        trust.verify_flags |= ssl.VERIFY_X509_STRICT
        code = re.search("access code is ([0-9 ]+)", started.printed)[1]
        assert subprocess.check_output([SEESAY, "code"], text=True) == f"{code}\n"
        address = re.search(r"open (https://\S+)", started.printed)[1]
        assert scanned(started.printed) == f"{address}/#{code.replace(' ', '')}"
        with Client(started.url, verify=trust) as client:
            client.post("/access", data={"code": code})
            assert answers(client)
            assert [cookie.secure for cookie in client.cookies.jar] == [True, True]
    assert len(redis.keys("seesay:photo:*")) == 1


def test_the_certificate_is_private_and_lasts_until_the_address_changes(tmp_path):
    first = certificate(tmp_path, ["127.0.0.1"]).read_bytes()
    assert certificate(tmp_path, ["127.0.0.1"]).read_bytes() == first
    changed = certificate(tmp_path, ["127.0.0.2"])
    assert changed.read_bytes() != first
    assert changed.read_bytes().count(b"BEGIN PRIVATE KEY") == 1  # The authority's is not kept.
    assert changed.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("path", [os.environ["PATH"], ""], ids=["system", "packaged"])
def test_the_embedded_redis_is_private(monkeypatch, path):
    monkeypatch.setenv("PATH", path)
    with embedded_redis() as (_, url), Redis.from_url(url) as redis:
        assert redis.config_get("port", "save", "appendonly") == {"port": "0", "save": "", "appendonly": "no"}
        assert Path(url.removeprefix("unix://")).parent.stat().st_mode & 0o077 == 0


def failure(*options, **variables):
    ended = subprocess.run(
        [SEESAY, "serve", *options], env=os.environ | variables, capture_output=True, text=True
    )
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr


def test_a_start_that_cannot_work_says_why(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in failure("--port", str(taken.getsockname()[1]))
    assert "SEESAY_MAX_PHOTOS" in failure(SEESAY_MAX_PHOTOS="many")
    assert "Cannot reach the Redis" in failure("--port", "0", REDIS_URL=f"unix://{tmp_path}/none")
    assert "Could not download" in failure("--port", "0", HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    assert "There is no bundle" in failure("--port", "0", SEESAY_MODEL=str(tmp_path))


def test_the_wheel_serves_from_any_folder(tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    elsewhere.mkdir()
    for name in ("app.py", "model.py", "wsgi.py", "gunicorn.conf.py"):
        (elsewhere / name).write_text("raise SystemExit('a stranger was imported')")
    with serving(folder=elsewhere, PYTHONPATH=str(site)) as started, Client(started.url) as client:
        assert str(site) in [child.cwd() for child in psutil.Process(started.process.pid).children()]
        assert answers(client)
        assert "Take photo" in client.get("/").text
        assert client.get("/static/page.js").is_success
