"""Where torch runs."""

import torch

from model.problem import Problem
from model.settings import Settings


def choose_device(settings: Settings) -> torch.device:
    if settings.threads:
        torch.set_num_threads(settings.threads)
    if settings.device != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if settings.device == "cuda":
        raise Problem("SEESAY_DEVICE is cuda, but torch finds no GPU. Check the driver, or unset it.")
    return torch.device("cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    fast = device.type == "cuda" or cpu_has("avx512_bf16", "amx_bf16")
    return torch.bfloat16 if fast else torch.float32


def cpu_has(*features: str) -> bool:
    """Whether the processor has any of these instruction sets."""
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)
