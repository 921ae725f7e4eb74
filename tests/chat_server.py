"""A real server of OpenAI's chat protocol on loopback: `transformers serve` with SmolVLM."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from model import hub

REPOSITORY = "HuggingFaceTB/SmolVLM-500M-Instruct"
START_SECONDS = 300


@dataclass(frozen=True)
class ChatServer:
    url: str
    name: str
    process: subprocess.Popen

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def chat_server():
    with TemporaryDirectory() as folder:
        model, log = Path(folder, "model"), Path(folder, "log")
        _link_model(model)
        command = [Path(sys.executable).with_name("transformers"), "serve", model, "--device", "cpu"]
        command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", "0"]
        variables = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=variables, stdout=output, stderr=output) as process,
        ):
            try:
                yield ChatServer(_address(process, log) + "/v1", str(model), process)
            finally:
                process.kill()


def _link_model(folder):
    """The model as published, but seeing one tile of a photo: all 13 or more are slow on a CPU."""
    source = hub.fetch_model(REPOSITORY)
    folder.mkdir()
    for file in source.iterdir():
        if file.name == "preprocessor_config.json":
            settings = json.loads(file.read_text()) | {"do_image_splitting": False}
            (folder / file.name).write_text(json.dumps(settings))
        else:
            (folder / file.name).symlink_to(file)


def _address(process, log):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if url := re.search(r"running on (http://127\.0\.0\.1:\d+) ", log.read_text(errors="replace")):
            return url[1]
        time.sleep(0.1)
    raise RuntimeError(f"transformers serve did not start:\n{log.read_text(errors='replace')}")
