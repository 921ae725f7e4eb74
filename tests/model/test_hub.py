import hashlib
import importlib
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import Mock

import pytest
from huggingface_hub import cached_assets_path
from safetensors import SafetensorError

from model import hub
from model.derived import derived
from model.problem import FULL_DISK, Problem, advice_for


@pytest.fixture(autouse=True)
def shelf(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "model.derived.cached_assets_path", partial(cached_assets_path, assets_dir=tmp_path / "assets")
    )
    return tmp_path / "assets"


def write(folder):
    (folder / "made").write_text("whole")


def test_workers_that_start_together_derive_once_for_each_source(shelf):
    counted = Mock(wraps=write)
    with ThreadPoolExecutor(6) as threads:
        folders = set(threads.map(lambda source: derived("thing", source, counted), "ababab"))
    assert (len(folders), counted.call_count) == (2, 2)
    assert all(folder.is_relative_to(shelf) and (folder / "made").exists() for folder in folders)


def test_what_was_left_half_made_is_made_again():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        derived("thing", 1, fail)
    assert os.listdir(derived("thing", 1, write)) == ["made"]


def test_a_cache_that_cannot_be_written_to_still_serves(shelf, home):
    shelf.touch()
    assert derived("thing", 1, write).is_relative_to(home)
    assert (derived("thing", 1, write) / "made").read_text() == "whole"


def test_a_digest_follows_a_file_that_keeps_its_size_and_date(tmp_path):
    path = tmp_path / "weights"
    for content in (b"one", b"two"):
        path.write_bytes(content)
        os.utime(path, (1, 1))
        assert hub.digest(path) == hub.digest(path) == hashlib.sha256(content).hexdigest()


def test_a_full_disk_is_named_and_gets_its_room_back(shelf):
    def fill(folder):
        write(folder)
        raise SafetensorError("Error while serializing: I/O error: No space left on device (os error 28)")

    with pytest.raises(SafetensorError) as error:
        derived("thing", 1, fill)
    assert (advice_for(error.value), list(shelf.rglob("made"))) == (FULL_DISK, [])


def test_what_is_long_unused_makes_way_for_the_new():
    unused, used, other = (derived(*each, write) for each in (("thing", 1), ("thing", 2), ("other", 1)))
    for folder in (unused, used, other):
        os.utime(folder, (1, 1))
    derived("thing", 2, write), derived("thing", 3, write)
    assert [folder.exists() for folder in (unused, used, other)] == [False, True, True]


def test_a_model_that_needs_another_package_says_which(tmp_path):
    with pytest.raises(Problem, match=r"needs a package.*no_such_package"), hub.loading(tmp_path, "a model"):
        importlib.import_module("no_such_package")


def test_hidden_files_in_a_copied_model_are_passed_over(tmp_path):
    for name in ("._config.json", "._model.safetensors"):
        (tmp_path / name).write_bytes(b"\0\5\x16\7")
    hub.check_whole(tmp_path)
    assert hub.model_digest(tmp_path) == ""
