import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from model.cli import model
from model.datasets import read_split
from tests.data_sets import write_vizwiz, write_vqa

ARCHIVES = {
    "vqa1": {
        "Questions_Val_mscoco.zip": "*_questions.json",
        "Annotations_Val_mscoco.zip": "*_annotations.json",
        "val2014.zip": "val2014/*",
    },
    "vqa2": {
        "v2_Questions_Val_mscoco.zip": "*_questions.json",
        "v2_Annotations_Val_mscoco.zip": "*_annotations.json",
        "val2014.zip": "val2014/*",
    },
    "vizwiz": {"Annotations.zip": "*.json", "val.zip": "val/*"},
}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers["Range"][6:-1]) if server.ranges else 0
        server.asked.append((self.path[1:], start))
        data = server.files.get(self.path[1:])
        if data is None or (server.fails_after is not None and start):
            return self.send_error(404)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        return self.wfile.write(data[start : server.fails_after if self.path == "/val.zip" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.asked, server.ranges, server.fails_after = {}, [], True, None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def publish(mirror, name, folder):
    if name == "vizwiz":
        write_vizwiz(folder, "val", [1, 2])
    else:
        write_vqa(folder, "val", [1], f"v{name[-1]}")
    for archive, pattern in ARCHIVES[name].items():
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as zipped:
            for path in folder.glob(pattern):
                zipped.write(path, path.relative_to(folder))
        mirror.files[archive] = file.getvalue()


def download(mirror, name, folder):
    url = f"http://127.0.0.1:{mirror.server_port}"
    return CliRunner().invoke(model, ["download", name, str(folder), "--split", "val", "--mirror", url])


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_download_is_ready_to_read_and_is_not_repeated(mirror, tmp_path, name):
    publish(mirror, name, tmp_path / "source")
    for _ in range(2):
        assert download(mirror, name, tmp_path / "data").exit_code == 0
    assert len(read_split(tmp_path / "data", "val")) == 2
    assert [archive for archive, _ in mirror.asked] == list(ARCHIVES[name])


@pytest.mark.parametrize(("ranges", "start"), [(True, 1000), (False, 0)])
def test_an_interrupted_download_goes_on(mirror, tmp_path, ranges, start):
    publish(mirror, "vizwiz", tmp_path / "source")
    mirror.fails_after = 1000
    assert "Run this again" in download(mirror, "vizwiz", tmp_path / "data").output
    mirror.fails_after, mirror.ranges, mirror.asked = None, ranges, []
    assert download(mirror, "vizwiz", tmp_path / "data").exit_code == 0
    assert mirror.asked == [("val.zip", start)]
    assert len(read_split(tmp_path / "data", "val")) == 2


def test_a_damaged_archive_leaves_no_damaged_photo(mirror, tmp_path):
    publish(mirror, "vizwiz", tmp_path / "source")
    whole = mirror.files["val.zip"]
    mirror.files["val.zip"] = whole[:900] + b"junk" + whole[904:]
    assert "arrived damaged" in download(mirror, "vizwiz", tmp_path / "data").output
    mirror.files["val.zip"] = whole
    assert download(mirror, "vizwiz", tmp_path / "data").exit_code == 0
    for photo in (tmp_path / "source/val").iterdir():
        assert (tmp_path / "data/val" / photo.name).read_bytes() == photo.read_bytes()
