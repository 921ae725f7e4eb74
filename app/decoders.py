"""Decodes uploads in processes of their own, so that a crash or a hang costs one request.

concurrent.futures fails every waiting task when one process dies, and cannot stop one that hangs.
"""

import json
import queue
import signal
import socket
import struct
import subprocess
import sys
import threading

from app import ROOT
from model.limits import JPEG_PIXELS
from model.photo import SIDE, Photo, decode, pixels_from
from model.secrecy import forbid_core_dumps
from model.sentences import Refusal

MOST_DECODERS = 3
USUAL_PIXELS = 26_000_000
"""A photo with more can take a gigabyte to decode, so those go one at a time, and hold up no others."""
TURN_SECONDS = 5
HEADER = struct.Struct("QQ?")


class Decoders:
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        self.turns = threading.Semaphore(MOST_DECODERS)
        self.large_turn = threading.Semaphore()
        self.idle: queue.LifoQueue[Decoder] = queue.LifoQueue()
        self.idle.put(Decoder(seconds))

    def decode(self, data: bytes, with_picture: bool = False) -> Photo:
        try:
            return self._decode(self.turns, data, with_picture, USUAL_PIXELS)
        except Refusal as refusal:
            if refusal.code != "too_many_pixels":
                raise
        return self._decode(self.large_turn, data, with_picture, JPEG_PIXELS)

    def _decode(self, turns: threading.Semaphore, data: bytes, with_picture: bool, most_pixels: int) -> Photo:
        if not turns.acquire(timeout=TURN_SECONDS):
            raise Refusal("busy")
        try:
            decoder = self._take()
            try:
                return decoder.decode(data, with_picture, most_pixels)
            finally:
                self.idle.put(decoder)
        finally:
            turns.release()

    def close(self) -> None:
        while not self.idle.empty():
            self.idle.get().close()

    def _take(self) -> "Decoder":
        try:
            while (decoder := self.idle.get_nowait()).process.poll() is not None:
                decoder.close()
        except queue.Empty:
            return Decoder(self.seconds)
        return decoder


class Decoder:
    """One process. It gets a header and a file, and returns a line of JSON, the pixels and any picture."""

    def __init__(self, seconds: int) -> None:
        self.line, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-m", "app.decoders", str(seconds)]
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), cwd=ROOT)
        self.line.settimeout(seconds)
        self.replies = self.line.makefile("rb")

    def decode(self, data: bytes, with_picture: bool, most_pixels: int) -> Photo:
        try:
            self.line.sendall(HEADER.pack(len(data), most_pixels, with_picture))
            self.line.sendall(data)
            reply = json.loads(self.replies.readline())
            if "refusal" in reply:
                raise Refusal(reply["refusal"])
            pixels = pixels_from(self.replies.read(SIDE * SIDE * 3))
            if len(picture := self.replies.read(reply["picture"])) < reply["picture"]:
                raise ValueError("The decoder ended early.")
            return Photo(pixels, reply["width"], reply["height"], picture)
        except (OSError, ValueError) as error:
            self.close()
            raise Refusal("slow_photo" if isinstance(error, TimeoutError) else "damaged_photo") from error

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.replies.close()
        self.line.close()


def _serve(seconds: int) -> None:
    forbid_core_dumps()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with socket.socket(fileno=0) as line, line.makefile("rb") as requests:
        while header := requests.read(HEADER.size):
            length, most_pixels, with_picture = HEADER.unpack(header)
            signal.alarm(seconds + 1)  # Ends a hang even if the web process is gone.
            line.sendall(_reply(requests.read(length), with_picture, most_pixels))
            signal.alarm(0)


def _reply(data: bytes, with_picture: bool, most_pixels: int) -> bytes:
    try:
        photo = decode(data, with_picture, most_pixels)
    except Refusal as refusal:
        return json.dumps({"refusal": refusal.code}).encode() + b"\n"
    sizes = {"width": photo.width, "height": photo.height, "picture": len(photo.picture)}
    return json.dumps(sizes).encode() + b"\n" + photo.pixels.tobytes() + photo.picture


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
