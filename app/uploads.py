"""Uploads stay in memory, and together take a bounded amount of it."""

import io
from typing import IO, TYPE_CHECKING

from flask import Request, current_app
from werkzeug.datastructures import FileStorage

from app.room import Room
from model.limits import UPLOAD_BYTES
from model.sentences import Refusal
from model.settings import Settings

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

FORM_BYTES = 100_000  # Room for what a form sends around the file.
LEAST_BYTES = 1_000_000
"""What each upload is charged from its start, which also bounds how many threads they hold."""


def upload_room(settings: Settings) -> Room:
    largest = UPLOAD_BYTES + FORM_BYTES + LEAST_BYTES
    most = max(settings.max_upload_megabytes * 10**6, largest)
    return Room(most, max(most // 2, largest) if settings.is_shared else most)


class Upload(io.BytesIO):
    """Charged for its bytes as they arrive, not as announced, so that a slow sender keeps nobody out."""

    def __init__(self, room: Room, address: str) -> None:
        self.room, self.address, self.charged = room, address, 0
        self._charge(LEAST_BYTES)

    def write(self, data: "ReadableBuffer", /) -> int:
        self._charge(memoryview(data).nbytes)
        return super().write(data)

    def close(self) -> None:
        if self.charged:
            self.room.give_back(self.address, self.charged)
            self.charged = 0
        super().close()

    def _charge(self, size: int) -> None:
        try:
            self.room.take(self.address, size)
        except Refusal:
            self.close()  # At once, as those that go on need the room.
            raise
        self.charged += size


class PrivateRequest(Request):
    uploads: tuple[Upload, ...] = ()

    def _get_file_stream(self, *_args: object, **_kwargs: object) -> IO[bytes]:
        """Flask would spool an upload to a temporary file, and no photo may reach a disk."""
        self.uploads += (Upload(current_app.extensions["seesay_room"], self.remote_addr or ""),)
        return self.uploads[-1]

    def close(self) -> None:
        for upload in self.uploads:  # Flask knows only of those that arrived whole.
            upload.close()


def content(file: FileStorage) -> bytes:
    """With no copy made."""
    assert isinstance(file.stream, Upload)
    return file.stream.getvalue()
