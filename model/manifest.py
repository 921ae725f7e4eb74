"""A bundle's files and the manifest that vouches for them. docs/training.md describes the format."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel
from safetensors import SafetensorError

from model.files import write_whole
from model.problem import Problem
from model.recipe import ANSWERERS, MATCHERS
from model.result import Json

FORMAT = 1
SHIPPED = Path(__file__).parent / "bundles"
MANIFEST = "manifest.json"
SCORES = "scores.json"

GLANCE = "glance"
ROLES = dict.fromkeys(ANSWERERS, GLANCE) | {name: name for name in (*MATCHERS, "study")}
"""What each network can serve as."""


class Manifest(BaseModel):
    format: int = FORMAT
    network: str
    hub: dict[str, str]
    """The SHA-256 of the hub weights that it was fitted on, by repository."""
    files: dict[str, str] = {}
    training: Json


@dataclass(frozen=True)
class Bundle:
    name: str
    manifest: Manifest
    files: Mapping[str, bytes]
    """With the manifest's own."""

    @classmethod
    def of(cls, name: str, files: Mapping[str, bytes]) -> "Bundle":
        with undamaged(name):
            content = json.loads(files[MANIFEST])
            if content["format"] != FORMAT or content["network"] not in ROLES:
                raise Problem(f"The bundle in {name} is from a newer Seesay. Upgrade to open it.")
            manifest = Manifest.model_validate(content)
            for file, digest in manifest.files.items():
                if file != SCORES and _digest(files[file]) != digest:
                    raise ValueError(f"{file} has changed since it was saved")
        return cls(
            name, manifest, {file: files[file] for file in (MANIFEST, *manifest.files) if file in files}
        )

    @classmethod
    def made(cls, name: str, manifest: Manifest, files: Mapping[str, bytes]) -> "Bundle":
        files = {file: content for file, content in files.items() if file != MANIFEST}
        manifest = manifest.model_copy(update={"files": {file: _digest(files[file]) for file in files}})
        return cls(name, manifest, files | {MANIFEST: manifest.model_dump_json(indent=1).encode()})

    @property
    def id(self) -> str:
        return _digest(self.files[MANIFEST])[:12]

    @property
    def role(self) -> str:
        return ROLES[self.manifest.network]

    def serving(self, role: str) -> "Bundle":
        if role != self.role:
            raise Problem(
                f"The bundle in {self.name} is of another kind: {self.manifest.network}, not {role}."
            )
        return self

    def promotable(self) -> "Bundle":
        if self.role == "study":
            raise Problem(f"{self.name} is a study. `evaluate` scores one, and SEESAY_SELECTOR serves it.")
        return self

    def write(self, folder: Path) -> None:
        # The manifest goes last and in one step, since a folder that has one is taken to be whole.
        for file in sorted(self.files, key=MANIFEST.__eq__):
            write_whole(folder / file, self.files[file])


def read_bundle(name: str | Path) -> Bundle:
    """By its folder, or by the name that it ships under."""
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}"))
    folder = SHIPPED / name if name in shipped else Path(name).expanduser()
    if not (folder / MANIFEST).is_file():
        raise Problem(
            f"There is no bundle at {name}. Give a bundle's folder, or one of: {', '.join(shipped)}."
        )
    paths = (path for path in folder.iterdir() if path.suffix in (".json", ".safetensors"))
    with undamaged(str(name)):
        return Bundle.of(str(name), {path.name: path.read_bytes() for path in paths})


@contextmanager
def undamaged(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise Problem(f"The bundle in {name} is damaged. Copy or train it again. ({cause})") from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
