"""A vision-language model from the hub, run in this process."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any

import torch
import transformers
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor, TextIteratorStreamer

from model import hub
from model.device import fastest_dtype
from model.steps import step


class LocalChat:
    def __init__(self, name: str, device: torch.device) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.folder = hub.fetch_model(name)
        with hub.loading(self.folder, "a vision-language model"):
            # One tile, where SmolVLM would cut 13: small print is the reader's work.
            self.processor: Any = AutoProcessor.from_pretrained(self.folder, do_image_splitting=False)
            self.network: Any = AutoModelForImageTextToText.from_pretrained(
                self.folder, dtype=fastest_dtype(device), use_safetensors=True
            )
        self.network.to(device).eval().requires_grad_(False)
        self.network.get_decoder().register_forward_pre_hook(lambda *_: step())
        self.writer = ThreadPoolExecutor(1)

    def digest(self) -> str:
        return "".join(hub.digest(path) for path in sorted(self.folder.glob("*.safetensors")))

    def prompt(self, turns: Sequence[str]) -> str:
        """The model's own framing of a conversation, with the photo in its first turn."""
        messages: list[dict[str, Any]] = [
            {"role": "assistant" if number % 2 else "user", "content": [{"type": "text", "text": text}]}
            for number, text in enumerate(map(as_words, turns))
        ]
        messages[0]["content"].insert(0, {"type": "image"})
        return str(self.processor.apply_chat_template(messages, add_generation_prompt=True))

    def inputs(self, picture: Image.Image, prompt: str) -> Any:
        inputs = self.processor(text=prompt, images=[picture], return_tensors="pt")
        return inputs.to(self.network.device, self.network.dtype)

    def reply(
        self, picture: Image.Image, turns: Sequence[str], most_tokens: int
    ) -> Generator[str, None, None]:
        pieces = TextIteratorStreamer(self.processor.tokenizer, skip_prompt=True, skip_special_tokens=True)
        stop = Event()
        writing = self.writer.submit(
            self.network.generate,
            **self.inputs(picture, self.prompt(turns)),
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


def as_words(text: str) -> str:
    """A question or a sign that spells one of the model's control tokens must not act as one."""
    return text.translate(str.maketrans("<>[]|", "()()/"))
