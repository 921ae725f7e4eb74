"""Pretrained weights from the Hugging Face hub, kept in its standard cache."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

from model.problem import Problem

VGG = "timm/vgg16.tv_in1k"
WEIGHTS = "model.safetensors"
MODEL_FILES = ["*.json", "*.jinja", "*.model", "*.safetensors", "*.txt"]


def fetch(repository: str, name: str = WEIGHTS) -> Path:
    """The file's place on this machine. The network is used only if it is not here yet."""
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    with _downloading(f"{name} of {repository}"):
        return Path(hf_hub_download(repository, name))


def fetch_model(name: str) -> Path:
    """The folder of a whole transformers model, given as a folder or by its name on the hub."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    with suppress(OSError, ValueError):
        folder = Path(
            snapshot_download(name, allow_patterns=MODEL_FILES, ignore_patterns="*/*", local_files_only=True)
        )
        if any(folder.glob("*.safetensors")):
            return folder
    with _downloading(name):
        return Path(snapshot_download(name, allow_patterns=MODEL_FILES, ignore_patterns="*/*"))


@contextmanager
def _downloading(what: str) -> Iterator[None]:
    print(f"Downloading {what}. This happens once.", file=sys.stderr, flush=True)
    try:
        yield
    except Exception as error:
        raise Problem(
            f"Could not download {what}. Check the network and the free disk "
            f"space, then run the command again. The hub said: {error}"
        ) from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
