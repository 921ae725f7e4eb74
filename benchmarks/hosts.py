"""Runs the web part, Redis and workers as separate hosts, and cuts their links: `python -m benchmarks.hosts`.

It needs root on Linux, with iproute2. Each host is a network namespace with empty, private data and
temporary folders. They share only the program, the hub's models and the certificate. Their network
is joined to nothing else, and goes when this ends.
"""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

import click
import httpx

from benchmarks.parts import WEB, guarded_redis, running
from benchmarks.people import asking
from benchmarks.server import SEESAY, Client

HOSTS = ("redis", "web", "glance", "study", "joiner")
ADDRESSES = {name: f"10.77.0.{number}" for number, name in enumerate(HOSTS, 2)}


def _ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


def _wire() -> None:
    subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)  # Where ip lists namespaces.
    # A bridge with no address of its own borrows a port's, and would change it when that is cut.
    _ip("link add switch address 02:00:00:00:00:01 up type bridge")
    _ip("address add 10.77.0.1/24 dev switch")
    for name, address in ADDRESSES.items():
        _ip(f"netns add {name}")
        _ip(f"link add {name} master switch up type veth peer name eth0 netns {name}")
        _ip(f"-n {name} address add {address}/24 dev eth0")
        _ip(f"-n {name} link set eth0 up")


def _on(host: str, command: Sequence[str], url: str = "") -> AbstractContextManager[subprocess.Popen[bytes]]:
    own_disk = ["sh", "-c", 'mount -t tmpfs none /mnt && exec "$@"', "sh"]
    variables = {"SEESAY_HOME": "/mnt/home", "TMPDIR": "/mnt", "SEESAY_ACCESS": "open", "SEESAY_STUDY": "on"}
    variables |= {"REDIS_URL": url, "SEESAY_RATE_LIMIT": "off", "SEESAY_THREADS": "1", "HF_HUB_OFFLINE": "1"}
    return running(["ip", "netns", "exec", host, *own_disk, *command], **variables)


def _wait_for(client: Client, line: str) -> None:
    for _ in range(120):
        with suppress(httpx.TransportError):
            if line in client.get("/metrics").text:
                return
        time.sleep(1)
    raise click.ClickException(f"The metrics never said {line}")


def _phase(
    title: str, url: str, seconds: int, cut: str = "", during: subprocess.Popen[bytes] | None = None
) -> bool:
    with asking(url, 2, 0.5) as record:
        time.sleep(2)
        if during:
            during.terminate()
        if cut:  # Packets vanish, with no refusal.
            _ip(f"link set {cut} nomaster")
            time.sleep(seconds)
            _ip(f"link set {cut} master switch")
        time.sleep(10 if cut else seconds)
    click.echo(f"{title}: {dict(record.outcomes)}; {max(record.seconds):.1f} s at worst")
    return record.is_clean


@click.command(help=__doc__)
@click.option("--inside", is_flag=True, hidden=True)
def main(inside: bool) -> None:
    if not inside:
        os.execvp(
            "unshare", ["unshare", "--net", "--mount", sys.executable, "-m", "benchmarks.hosts", "--inside"]
        )
    _wire()
    web = f"http://{ADDRESSES['web']}:8000"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack, Client(web) as client:
        redis, url = guarded_redis(Path(folder), ADDRESSES["redis"], 6379, secrets.token_hex())
        stack.enter_context(_on("redis", redis))
        stack.enter_context(_on("web", [*WEB, "--bind", f"{ADDRESSES['web']}:8000"], url))
        _wait_for(client, "seesay_photos")
        stack.enter_context(_on("glance", [SEESAY, "worker", "glance"], url))
        first = stack.enter_context(_on("study", [SEESAY, "worker", "study"], url))
        _wait_for(client, 'seesay_workers{queue="study"} 1')
        passed = [_phase("One of each", web, 5)]
        stack.enter_context(_on("joiner", [SEESAY, "worker", "study"], url))
        _wait_for(client, 'seesay_workers{queue="study"} 2')
        passed.append(_phase("A second study worker has joined, and is cut off for 15 s", web, 15, "joiner"))
        _wait_for(client, 'seesay_workers{queue="study"} 2')
        passed.append(_phase("The first leaves", web, 8, during=first))
        passed.append(_phase("Redis is cut off for 15 s", web, 15, "redis"))
        passed.append(_phase("Afterwards", web, 5))
    if not all(passed):
        raise click.ClickException("A question was lost, or answered twice or wrongly.")


if __name__ == "__main__":
    main()
