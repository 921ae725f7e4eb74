"""Makes a Reasoner for a device: compiled on a CPU, and in shared batches on a GPU."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from pydantic import TypeAdapter
from pydantic_core import to_json
from safetensors.torch import save
from tokenizers import Tokenizer
from torch import Tensor

from model import hub
from model.derived import derived
from model.device import fastest_dtype
from model.problem import Problem
from model.secrecy import forgetful
from model.study.smol.batches import Shared
from model.study.smol.compiled import Compiled
from model.study.smol.networks import Decoder, Eye
from model.study.smol.reasoner import Reasoner, Script

FORMAT = 1
"""Raise this when the networks or their conversion change, so that what was derived is not reused."""


def served(folder: Path, adapter: dict[str, Tensor], device: torch.device) -> Reasoner:
    script, tokenizer = _script(folder)
    if device.type == "cuda":
        eye, decoder = _eye(folder).to(device), _decoder(folder, adapter).to(device)
        return Reasoner(script, tokenizer, Shared(eye), Shared(decoder))
    compiled = (_compiled_eye(folder, script), _compiled_decoder(folder, script, adapter))
    with ThreadPoolExecutor() as side_by_side:  # Each uses one core as it starts.
        sees, decodes = side_by_side.map(Compiled.start, compiled)
    return Reasoner(script, tokenizer, sees, decodes)


def trainable(folder: Path, device: torch.device) -> tuple[Reasoner, Decoder]:
    """It sees as it will when it is served."""
    script, tokenizer = _script(folder)
    eye = Shared(_eye(folder).to(device)) if device.type == "cuda" else _compiled_eye(folder, script).start()
    decoder = _decoder(folder).to(device)
    if fastest_dtype(device) == torch.float32:  # A cast to bfloat16 would round the rotary frequencies too.
        decoder.float()
    return Reasoner(script, tokenizer, eye, decoder.alone), decoder


def _compiled_eye(folder: Path, script: Script) -> Compiled:
    blank = torch.zeros(script.side, script.side, 3, dtype=torch.uint8)
    return Compiled("eye", _source(folder), partial(_eye, folder), [blank])


def _compiled_decoder(folder: Path, script: Script, adapter: dict[str, Tensor]) -> Compiled:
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
    # bfloat16 would make it no faster.
    return Compiled("decoder", source, partial(_decoder, folder, adapter), example, exact=True)


def _eye(folder: Path) -> Eye:
    return Eye(_pretrained(folder)[1])


def _decoder(folder: Path, adapter: dict[str, Tensor] | None = None) -> Decoder:
    decoder = Decoder(_pretrained(folder)[1]).requires_grad_(False)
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
        (out / "script.json").write_bytes(to_json(script))
        processor.tokenizer.backend_tokenizer.save(str(out / "tokenizer.json"))

    kept = derived("script", _source(folder), write)
    try:
        script = TypeAdapter(Script).validate_json((kept / "script.json").read_bytes())
        return script, forgetful(Tokenizer.from_buffer((kept / "tokenizer.json").read_bytes()))
    except (OSError, ValueError) as error:
        raise Problem(f"{kept} does not load. {hub.start_afresh(kept)}") from error


def _source(folder: Path) -> tuple[object, ...]:
    files = (path for pattern in hub.MODEL_FILES for path in sorted(folder.glob(pattern)))
    return FORMAT, *map(hub.digest, files)


def _pretrained(folder: Path) -> tuple[Any, Any]:
    """transformers takes seconds to import, and a CPU needs it only the first time."""
    from model.study.local import load_pretrained

    return load_pretrained(folder, torch.bfloat16)
