"""Kills a part of a busy service every 30 seconds: `python -m benchmarks.soak`.

There are two workers of each kind, and the one killed is the busier.
"""

import time
from itertools import cycle, islice

import click
import numpy as np
import psutil

from benchmarks.parts import megabytes, parts
from benchmarks.people import asking
from benchmarks.server import serving

VICTIMS = ["study", "glance", "study", "web", "study", "glance", "redis"]
EVERY_SECONDS = 30
RECOVERY_SECONDS = 15
LEVEL = 1.1
"""The most that memory may be in the second half, against the first."""


def _busiest(processes: list[psutil.Process]) -> psutil.Process:
    before = [process.cpu_times().user for process in processes]
    time.sleep(0.3)
    return max(zip(processes, before, strict=True), key=lambda each: each[0].cpu_times().user - each[1])[0]


@click.command(help=__doc__)
@click.option("--minutes", default=10, show_default=True)
def main(minutes: int) -> None:
    memory = []
    with serving(["--workers", "2"], SEESAY_RATE_LIMIT="off") as server, asking(server.url, 3, 2) as record:
        for victim in islice(cycle(VICTIMS), minutes * 60 // EVERY_SECONDS):
            time.sleep(EVERY_SECONDS)
            memory.append(round(megabytes(server.process.pid)))
            _busiest(parts(server.process.pid, victim)).kill()
    for outcome, count in record.outcomes.most_common():
        click.echo(f"{count:5} {outcome}")
    median, slow, worst = np.percentile(record.seconds, [50, 95, 100])
    click.echo(f"Seconds to the end: {median:.1f}, {slow:.1f} at the 95th percentile, {worst:.1f} at worst")
    click.echo(f"Megabytes before each kill: {memory}")
    if not record.is_clean:
        raise click.ClickException("A question was lost, or answered twice or wrongly.")
    early, late = map(np.median, np.array_split(memory, 2))
    if worst > RECOVERY_SECONDS or late > LEVEL * early:
        raise click.ClickException(f"A question took over {RECOVERY_SECONDS} seconds, or memory grew.")


if __name__ == "__main__":
    main()
