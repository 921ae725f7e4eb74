"""Any vision-language model from the hub, run in this process by transformers."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import torch
import transformers
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor, TextIteratorStreamer

from model import hub
from model.device import fastest_dtype
from model.secrecy import forgetful
from model.steps import step
from model.study.chat import as_words


def load_pretrained(folder: Path, dtype: torch.dtype) -> tuple[Any, Any]:
    """The processor and the network."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with hub.loading(folder, "a vision-language model"):
        # One tile, where SmolVLM would cut 13: small print is the reader's work.
        processor = AutoProcessor.from_pretrained(folder, do_image_splitting=False)
        network = AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype, use_safetensors=True)
    return processor, network.eval().requires_grad_(False)


def prompt(processor: Any, request: str) -> str:
    """The model's own framing of a photo and a request."""
    content = [{"type": "image"}, {"type": "text", "text": as_words(request)}]
    return str(
        processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    )


class LocalChat:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.processor, self.network = load_pretrained(folder, fastest_dtype(device))
        self.network.to(device).get_decoder().register_forward_pre_hook(lambda *_: step())
        forgetful(self.processor.tokenizer.backend_tokenizer)
        self.writer = ThreadPoolExecutor(1)

    def reply(self, picture: Image.Image, request: str, most_tokens: int) -> Generator[str, None, None]:
        inputs = self.processor(text=prompt(self.processor, request), images=[picture], return_tensors="pt")
        pieces = TextIteratorStreamer(self.processor.tokenizer, skip_prompt=True, skip_special_tokens=True)
        stop = Event()
        writing = self.writer.submit(
            partial(copy_context().run, self.network.generate),
            **inputs.to(self.network.device, self.network.dtype),
            max_new_tokens=most_tokens,
            do_sample=False,
            streamer=pieces,
            stopping_criteria=[lambda tokens, _: torch.tensor([stop.is_set()], device=tokens.device)],
        )
        writing.add_done_callback(lambda _: pieces.text_queue.put(pieces.stop_signal))
        try:
            yield from pieces
        finally:
            stop.set()
            writing.result()
