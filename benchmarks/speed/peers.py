"""The other ways to run SmolVLM-500M on the same machine. Each decodes greedily, as Seesay does."""

import base64
import io
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import torch
from PIL import Image

from benchmarks.parts import running
from model import hub
from model.device import choose_device
from model.settings import read_settings
from model.study.local import load_pretrained, prompt


class Transformers:
    def __init__(self, dtype: torch.dtype, tiles: bool = True) -> None:
        self.processor, network = load_pretrained(hub.fetch_model(read_settings().reasoner), dtype)
        self.network, self.tiles = network.to(choose_device(read_settings())), tiles

    def reply(self, photo: bytes, request: str, most_tokens: int) -> list[float]:
        """When each token came."""
        picture, text = Image.open(io.BytesIO(photo)).convert("RGB"), prompt(self.processor, request)
        inputs = self.processor(
            text=text, images=[picture], do_image_splitting=self.tiles, return_tensors="pt"
        )
        times: list[float] = []

        def note(tokens: torch.Tensor, *_: object) -> torch.Tensor:
            times.append(time.perf_counter())
            return tokens.new_zeros(1, dtype=torch.bool)

        inputs = inputs.to(self.network.device, self.network.dtype)
        self.network.generate(**inputs, max_new_tokens=most_tokens, do_sample=False, stopping_criteria=[note])
        return times


class Llama(httpx.Client):
    def reply(self, photo: bytes, request: str, most_tokens: int) -> dict[str, float]:
        """The server's own timings. It keeps the last photo's cache."""
        image = {"url": f"data:image/jpeg;base64,{base64.b64encode(photo).decode()}"}
        content = [{"type": "image_url", "image_url": image}, {"type": "text", "text": request}]
        body: Any = {
            "messages": [{"role": "user", "content": content}],
            "max_tokens": most_tokens,
            "temperature": 0,
        }
        return dict(self.post("/v1/chat/completions", json=body).raise_for_status().json()["timings"])


@contextmanager
def llama_server(folder: Path, eye: str = "mmproj.gguf") -> Iterator[Llama]:
    """The folder holds llama-server, model.gguf and the eye."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        folder.resolve() / "llama-server",
        "--model",
        folder / "model.gguf",
        "--mmproj",
        folder / eye,
    ]
    with (
        running([*map(str, command), "--host", "127.0.0.1", "--port", str(port), "--log-disable"]) as server,
        Llama(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600) as client,
    ):
        while server.poll() is None:
            with suppress(httpx.TransportError):
                if client.get("/health").is_success:
                    yield client
                    return
            time.sleep(0.2)
        raise RuntimeError("llama-server ended before it was ready")
