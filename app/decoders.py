"""Decodes uploads in processes of their own, so that a crash or a hang costs one request.

concurrent.futures fails every waiting task when one process dies, and cannot stop one that hangs.
"""

import json
import queue
import resource
import signal
import socket
import struct
import subprocess
import sys
import threading

from app import ROOT
from model.photo import SIDE, Photo, decode, pixels_from
from model.sentences import Refusal

MOST_DECODERS = 4  # The largest allowed photo takes about a gigabyte to decode.
TURN_SECONDS = 5
HEADER = struct.Struct("Q?")


class Decoders:
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        self.turns = threading.Semaphore(MOST_DECODERS)
        self.idle: queue.LifoQueue[Decoder] = queue.LifoQueue()
        self.idle.put(Decoder(seconds))

    def decode(self, data: bytes, with_picture: bool = False) -> Photo:
        if not self.turns.acquire(timeout=TURN_SECONDS):
            raise Refusal("busy")
        try:
            decoder = self._take()
            try:
                return decoder.decode(data, with_picture)
            finally:
                self.idle.put(decoder)
        finally:
            self.turns.release()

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

    def decode(self, data: bytes, with_picture: bool) -> Photo:
        try:
            self.line.sendall(HEADER.pack(len(data), with_picture))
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
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would put the photo on disk.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with socket.socket(fileno=0) as line, line.makefile("rb") as requests:
        while header := requests.read(HEADER.size):
            length, with_picture = HEADER.unpack(header)
            signal.alarm(seconds + 1)  # Ends a hang even if the web process is gone.
            line.sendall(_reply(requests.read(length), with_picture))
            signal.alarm(0)


def _reply(data: bytes, with_picture: bool) -> bytes:
    try:
        photo = decode(data, with_picture)
    except Refusal as refusal:
        return json.dumps({"refusal": refusal.code}).encode() + b"\n"
    sizes = {"width": photo.width, "height": photo.height, "picture": len(photo.picture)}
    return json.dumps(sizes).encode() + b"\n" + photo.pixels.tobytes() + photo.picture


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
