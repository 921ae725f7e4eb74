"""Where torch runs."""

import os

import torch

from model.problem import Problem
from model.settings import Settings

WITHHELD = {
    "AVX2": ("vnni", "bf16"),
    "AVX512_CORE": ("vnni", "bf16"),
    "AVX2_VNNI": ("bf16",),
    "AVX512_CORE_VNNI": ("bf16",),
}
"""By oneDNN's own setting, which makes a newer processor work as an older one."""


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
    """Whether the processor has any of these instruction sets, and the kernels are allowed it."""
    withheld = WITHHELD.get(os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper(), ())
    return any(torch.cpu.get_capabilities().get(name) for name in features if not name.endswith(withheld))
