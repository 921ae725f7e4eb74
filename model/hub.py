"""Pretrained weights from the Hugging Face hub, kept in its standard cache."""

import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
from safetensors import SafetensorError, safe_open

from model.derived import derived, shelf
from model.problem import Problem, advice_for

VGG = "timm/vgg16.tv_in1k"
WEIGHTS = "model.safetensors"
SHARDS = "[!.]*.safetensors"
"""macOS leaves a hidden ._ file beside each one that it copies."""
MODEL_FILES = ["*.json", "*.jinja", "*.model", "*.safetensors", "*.txt"]
NEEDED = ("*.safetensors", "config.json", "*processor_config.json", "tokenizer*.json")


def fetch(repository: str, name: str = WEIGHTS) -> Path:
    """The file's place on this machine. The network is used only if it is not here yet."""
    if isinstance(cached := try_to_load_from_cache(repository, name), str):
        return Path(cached)
    with _downloading(f"{name} of {repository}"):
        return Path(hf_hub_download(repository, name))


def fetch_model(name: str) -> Path:
    """The folder of a whole transformers model, given as a folder or by its name on the hub."""
    if not (folder := downloaded(name)):
        with _downloading(name):
            folder = Path(snapshot_download(name, allow_patterns=MODEL_FILES, ignore_patterns="*/*"))
    return folder


def downloaded(name: str) -> Path | None:
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if name == VGG:
        return (
            Path(cached).parent if isinstance(cached := try_to_load_from_cache(name, WEIGHTS), str) else None
        )
    with suppress(OSError, ValueError):
        folder = Path(
            snapshot_download(name, allow_patterns=MODEL_FILES, ignore_patterns="*/*", local_files_only=True)
        )
        if all(any(folder.glob(part)) for part in NEEDED):
            return folder
    return None


def check_whole(folder: Path) -> None:
    for path in (*folder.glob(SHARDS), *folder.glob("[!.]*.json")):
        try:
            if path.suffix == ".json":
                json.loads(path.read_bytes())
            else:
                safe_open(path, "numpy")
        except (SafetensorError, OSError, ValueError) as error:
            raise Problem(f"{path} is cut off or damaged. {start_afresh(path)}") from error


def start_afresh(path: Path) -> str:
    """A file in the hub's cache is a link, and deleting only that would bring back the same bytes."""
    if path.is_relative_to(shelf()):
        return f"Delete {shelf()}, and Seesay will make it again."
    whole = next((parent for parent in path.parents if parent.name.startswith("models--")), None)
    return f"Delete {whole}, and Seesay will download it again." if whole else "Copy the model there again."


@contextmanager
def loading(folder: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Problem(f"{folder} needs a package that Seesay does not come with. {error}") from error
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise Problem(
            f"{folder} does not load as {kind}. Its download may have been cut short. "
            f"{start_afresh(folder)} ({cause})"
        ) from error


@contextmanager
def _downloading(what: str) -> Iterator[None]:
    print(f"Downloading {what}. This happens once.", file=sys.stderr, flush=True)
    try:
        yield
    except Exception as error:
        raise Problem(
            advice_for(error)
            or f"Could not download {what}. Check the network and the free disk "
            f"space, then run the command again. The hub said: {error}"
        ) from error


def digest(path: Path) -> str:
    """Weights take a second a gigabyte, so each state of the file is read once."""
    status = path.stat()

    def write(folder: Path) -> None:
        with path.open("rb") as file:
            (folder / "sha256").write_text(hashlib.file_digest(file, "sha256").hexdigest())

    state = (path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return (derived("digest", state, write) / "sha256").read_text()


def model_digest(folder: Path) -> str:
    return "".join(map(digest, sorted(folder.glob(SHARDS))))
