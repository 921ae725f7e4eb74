"""Downloads and unpacks the official data sets. Run again, it goes on where it stopped."""

import shutil
import sys
import time
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

import httpx
from tqdm import tqdm

from model.problem import Problem

VQA = "https://s3.amazonaws.com/cvmlp/vqa/mscoco/vqa"
COCO = "http://images.cocodataset.org/zips"
VIZWIZ = "https://vizwiz.cs.colorado.edu/VizWiz_final"

ATTEMPTS = 4


def archives(name: str, splits: Collection[str], photos: bool) -> list[str]:
    if name == "vizwiz":
        return [
            f"{VIZWIZ}/vqa_data/Annotations.zip",
            *(f"{VIZWIZ}/images/{split}.zip" for split in splits if photos),
        ]
    prefix = "v2_" if name == "vqa2" else ""
    urls = [f"{VQA}/{prefix}Questions_{split.title()}_mscoco.zip" for split in splits]
    urls += [f"{VQA}/{prefix}Annotations_{split.title()}_mscoco.zip" for split in splits if split != "test"]
    return urls + [f"{COCO}/{split}{2015 if split == 'test' else 2014}.zip" for split in splits if photos]


def download(urls: list[str], folder: Path, mirror: str | None) -> None:
    work = folder / ".downloads"
    work.mkdir(parents=True, exist_ok=True)
    for url in urls:
        name = url.rpartition("/")[2]
        archive, done = work / name, work / f"{name}.done"
        if done.exists():
            print(f"{name} is already unpacked.", file=sys.stderr)
            continue
        if not archive.exists():
            _fetch(f"{mirror.rstrip('/')}/{name}" if mirror else url, archive)
        _unpack(archive, folder)
        done.touch()
        archive.unlink()


def _fetch(url: str, archive: Path) -> None:
    part = archive.with_suffix(".part")
    part.touch()
    failures = 0
    while True:
        before = part.stat().st_size
        try:
            _fetch_rest(url, part)
            break
        except httpx.InvalidURL as error:
            raise Problem(f"{url} is not a web address: {error}") from error
        except httpx.HTTPError as error:
            # A long download may drop many times, so only attempts that gain nothing count.
            failures = 0 if part.stat().st_size > before else failures + 1
            refused = isinstance(error, httpx.HTTPStatusError) and error.response.is_client_error
            if refused or failures == ATTEMPTS:
                cause = str(error).partition("\n")[0]
                raise Problem(f"Could not download {url}: {cause}. Run this again to go on.") from error
            time.sleep(failures)
    part.replace(archive)


def _fetch_rest(url: str, part: Path) -> None:
    start = part.stat().st_size
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=60) as response:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # All of it came last time. Unpacking checks that.
        response.raise_for_status()
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            start = 0
        total = start + int(response.headers.get("Content-Length", 0))
        with (
            part.open("ab" if start else "wb") as file,
            tqdm(desc=f"{part.stem}.zip", initial=start, total=total, unit="B", unit_scale=True) as progress,
        ):
            for chunk in response.iter_bytes():
                progress.update(file.write(chunk))


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            for member in tqdm(zipped.infolist(), f"Unpacking {archive.name}", unit=" files"):
                target = folder / member.filename
                if not (target.is_file() and target.stat().st_size == member.file_size):
                    _extract(zipped, member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        archive.unlink()
        raise Problem(
            f"{archive.name} arrived damaged ({error}). Run this again to fetch it anew."
        ) from error


def _extract(zipped: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path) -> None:
    """The checksum is known only at a file's end, so the file takes its place after that."""
    staging = folder / ".downloads" / "unpacking"
    staged = Path(zipped.extract(member, staging))
    if not member.is_dir():
        target = folder / staged.relative_to(staging)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, target)
