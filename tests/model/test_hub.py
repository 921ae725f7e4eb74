import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import Mock

import pytest

from model import hub


@pytest.fixture(autouse=True)
def shelf(tmp_path, monkeypatch):
    monkeypatch.setattr(
        hub, "cached_assets_path", partial(hub.cached_assets_path, assets_dir=tmp_path / "assets")
    )
    return tmp_path / "assets"


def write(folder):
    (folder / "made").write_text("whole")


def test_workers_that_start_together_derive_once_for_each_source(shelf):
    counted = Mock(wraps=write)
    with ThreadPoolExecutor(6) as threads:
        folders = set(threads.map(lambda source: hub.derived("thing", source, counted), "ababab"))
    assert (len(folders), counted.call_count) == (2, 2)
    assert all(folder.is_relative_to(shelf) and (folder / "made").exists() for folder in folders)


def test_what_was_left_half_made_is_made_again():
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hub.derived("thing", 1, fail)
    assert os.listdir(hub.derived("thing", 1, write)) == ["made"]


def test_a_cache_that_cannot_be_written_to_still_serves(shelf, home):
    shelf.touch()
    assert hub.derived("thing", 1, write).is_relative_to(home)
    assert (hub.derived("thing", 1, write) / "made").read_text() == "whole"


def test_a_digest_follows_a_file_that_keeps_its_size_and_date(tmp_path):
    path = tmp_path / "weights"
    for content in (b"one", b"two"):
        path.write_bytes(content)
        os.utime(path, (1, 1))
        assert hub.digest(path) == hub.digest(path) == hashlib.sha256(content).hexdigest()
