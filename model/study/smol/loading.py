"""Makes a Reasoner for a device: compiled on a CPU, and in shared batches on a GPU."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from safetensors.torch import save
from tokenizers import Tokenizer
from torch import Tensor

from model import hub
from model.device import fastest_dtype
from model.problem import Problem
from model.study.smol.batches import Shared
from model.study.smol.compiled import Compiled
from model.study.smol.networks import Decoder, Eye, Run
from model.study.smol.reasoner import Reasoner, Script

FORMAT = 1
"""Raise this when the networks or their conversion change, so that what was derived is not reused."""


def served(folder: Path, adapter: dict[str, Tensor], device: torch.device) -> Reasoner:
    script, tokenizer = _script(folder)
    # Compiling uses one core, so the two go side by side. transformers loads one thing at a time.
    with ThreadPoolExecutor(1 if device.type == "cuda" else 2) as loaders:
        eye = loaders.submit(_seeing, folder, script, device)
        decoder = loaders.submit(_decoding, folder, script, adapter, device)
    return Reasoner(script, tokenizer, eye.result(), decoder.result())


def trainable(folder: Path, device: torch.device) -> tuple[Reasoner, Decoder]:
    """It sees as it will when it is served."""
    script, tokenizer = _script(folder)
    decoder = _decoder(folder, device).to(fastest_dtype(device))
    return Reasoner(script, tokenizer, _seeing(folder, script, device), decoder.alone), decoder


def _seeing(folder: Path, script: Script, device: torch.device) -> Run:
    if device.type == "cuda":
        return Shared(_eye(folder).to(device))
    blank = torch.zeros(script.side, script.side, 3, dtype=torch.uint8)
    return Compiled("eye", _source(folder), partial(_eye, folder), [blank])


def _decoding(folder: Path, script: Script, adapter: dict[str, Tensor], device: torch.device) -> Run:
    load = partial(_decoder, folder, device, adapter)
    if device.type == "cuda":
        return Shared(load())
    new, past = 3, 5
    example = (
        *[torch.arange(new)] * 2,
        *(torch.ones(new, width, dtype=torch.bool) for width in (past, new)),
        torch.zeros(*script.memory[:2], past, script.memory[3]),
        torch.arange(2),
        torch.tensor([True]),
        torch.zeros(new, script.width),
    )
    source = (*_source(folder), hashlib.sha256(save(adapter)).hexdigest())
    return Compiled("decoder", source, load, example, exact=True)  # Coarser sums would gain it nothing.


def _eye(folder: Path) -> Eye:
    return Eye(_pretrained(folder)[1])


def _decoder(folder: Path, device: torch.device, adapter: dict[str, Tensor] | None = None) -> Decoder:
    decoder = Decoder(_pretrained(folder)[1]).to(device).requires_grad_(False)
    if adapter:
        decoder.adapt(adapter)
    return decoder


def _script(folder: Path) -> tuple[Script, Tokenizer]:
    def write(out: Path) -> None:
        from model.study.local import prompt

        processor, network = _pretrained(folder)
        if network.config.model_type not in ("idefics3", "smolvlm"):
            raise Problem("An adapter can be fitted only to a model of the SmolVLM family.")
        opening, closing = prompt(processor, "\0").split("\0")
        blank, text = processor(text=opening, images=[Image.new("RGB", (8, 8))]), network.config.text_config
        script = Script(
            tuple(map(int, blank["input_ids"][0])),
            closing,
            network.config.image_token_id,
            processor.tokenizer.eos_token_id,
            network.config.vision_config.image_size,
            text.hidden_size,
            (2 * text.num_hidden_layers, text.num_key_value_heads, 0, text.head_dim),
        )
        (out / "script.json").write_text(json.dumps(asdict(script)))
        processor.tokenizer.backend_tokenizer.save(str(out / "tokenizer.json"))

    kept = hub.derived("script", _source(folder), write)
    script = Script(**json.loads((kept / "script.json").read_text()))
    return script, Tokenizer.from_file(str(kept / "tokenizer.json"))


def _source(folder: Path) -> tuple[int, str]:
    return FORMAT, hub.model_digest(folder)


def _pretrained(folder: Path) -> tuple[Any, Any]:
    """transformers takes seconds to import, and a CPU needs it only the first time."""
    from model.study.local import load_pretrained

    return load_pretrained(folder, torch.bfloat16)
