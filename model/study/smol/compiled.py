"""Runs a Network on a CPU through OpenVINO, which picks the kernels for the processor at hand.

With VNNI it rounds each group of activations to 8 bits as they come, on that group's own scale, so
no ranges need measuring."""

import mmap
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import openvino
import torch
from torch import Tensor

from model import hub
from model.derived import derived
from model.device import cpu_has
from model.orphans import end_with_parent
from model.problem import Problem, advice_for
from model.study.smol.networks import Network

GROUP = 64


class Compiled:
    def __init__(
        self,
        name: str,
        source: object,
        load: Callable[[], Network],
        example: Sequence[Tensor],
        exact: bool = False,
    ) -> None:
        """Converted once for each `source` and kind of CPU. With `exact`, all but the dense layers stay
        in float32."""
        sums = "bf16" if cpu_has("avx512_bf16", "amx_bf16") and not exact else "f32"
        group = GROUP if cpu_has("avx512_vnni", "avx_vnni") else 0
        options = {
            "INFERENCE_NUM_THREADS": torch.get_num_threads(),
            "ENABLE_CPU_PINNING": False,  # Each worker would take the same cores.
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": group,
            "INFERENCE_PRECISION_HINT": sums,
        }

        def write(out: Path) -> None:
            print(f"Preparing SmolVLM's {name}. This happens once.", file=sys.stderr, flush=True)
            command = [sys.executable, "-P", "-m", "model.study.smol.converting"]
            task = pickle.dumps((load, example, options, out / "network"))
            if subprocess.run(command, input=task, preexec_fn=end_with_parent).returncode:
                raise Problem(
                    f"Could not prepare the reasoner. Any reason is above. It needs "
                    f"4 GB of memory, and 1 GB free in {out.parent}."
                )

        cpu = (openvino.Core().get_property("CPU", "FULL_DEVICE_NAME"), cpu_has("avx512_f"), sums, group)
        self.folder = derived(name, (source, openvino.__version__, cpu), write)
        self.options, self.example, self.turn = options, example, Lock()
        self.blanks = dict(enumerate(openvino.Tensor(each[None].numpy()) for each in example))

    def start(self) -> "Compiled":
        core, folder = openvino.Core(), self.folder
        try:
            with (folder / "network").open("rb") as file:
                self.stored = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            content = openvino.Tensor(np.frombuffer(self.stored, np.uint8), shared_memory=True)
            self.request = core.import_model(content, "CPU", self.options).create_infer_request()
        except (OSError, RuntimeError, ValueError) as error:
            raise Problem(
                advice_for(error) or f"{folder} does not load. {hub.start_afresh(folder)}"
            ) from error
        # The first run rearranges the weights, and the stored ones can then leave memory.
        self(*self.example)
        self.stored.madvise(mmap.MADV_DONTNEED)
        return self

    def __call__(self, *inputs: Tensor) -> list[Tensor]:
        arrays = [each[None].contiguous().numpy() for each in inputs]
        with self.turn:
            outputs = self.request.infer(arrays, share_inputs=True)
            # The request would keep both until the next call, and the photo may be deleted before then.
            self.request.set_input_tensors(self.blanks)
            for kept in self.request.output_tensors:
                kept.data.fill(0)
        return [torch.from_numpy(each[0]) for each in outputs.values()]
