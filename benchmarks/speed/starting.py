"""How long the commands take to start."""

import subprocess
import sys
import time

from benchmarks.server import SEESAY, serving
from benchmarks.speed.cases import Bench
from benchmarks.timing import compare

IMPORT = "Importing torch and transformers"


def quietly(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def starting(bench: Bench) -> None:
    with serving():  # The very first start also prepares the models.
        pass
    for _ in range(5):
        bench.time(IMPORT, quietly, sys.executable, "-c", "import torch, transformers")
        bench.time("seesay --help", quietly, SEESAY, "--help")
        start = time.perf_counter()
        with serving():
            bench.times["seesay serve, to ready"].append(1000 * (time.perf_counter() - start))
    found = bench.medians()
    compare("Help, beside the import", found["seesay --help"], found[IMPORT], 10)
    compare("Ready, beside the import", found["seesay serve, to ready"], found[IMPORT], 1 / 3)
