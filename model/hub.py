"""Pretrained weights from the Hugging Face hub, kept in its standard cache."""

import hashlib
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from model.problem import Problem

VGG = "timm/vgg16.tv_in1k"
WEIGHTS = "model.safetensors"


def fetch(repository: str, name: str = WEIGHTS) -> Path:
    """The file's place on this machine. The network is used only if it is not here yet."""
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    print(f"Downloading {name} of {repository}. This happens once.", file=sys.stderr, flush=True)
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:
        raise Problem(
            f"Could not download {name} of {repository}. Check the network and the free disk "
            f"space, then run the command again. The hub said: {error}"
        ) from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
