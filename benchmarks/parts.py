"""Seesay's parts as separate processes, for the benchmarks and the tests."""

import os
import ssl
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from app.certificate import authority, certificate
from app.embedded_redis import private_options, server_program

WEB = [sys.executable, "-m", "gunicorn", "--config", "python:app.gunicorn_settings", "wsgi:app"]


@contextmanager
def running(command: Sequence[str], **variables: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, env=os.environ | variables, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)


def guarded_redis(folder: Path, address: str, port: int, password: str) -> tuple[list[str], str]:
    """The command for a Redis behind TLS and a password, and its URL."""
    pem, trusted = str(certificate(folder, [address])), folder / "authority.pem"
    trusted.write_text(ssl.DER_cert_to_PEM_cert(authority(folder) or b""))
    options = {"port": 0, "tls-port": port, "bind": address, "requirepass": password, "logfile": os.devnull}
    options |= {"tls-cert-file": pem, "tls-key-file": pem, "tls-auth-clients": "no", "dir": folder}
    words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    url = f"rediss://:{password}@{address}:{port}?ssl_ca_certs={trusted}"
    return [server_program(), *words, *private_options()], url


def parts(launcher: int, name: str) -> list[psutil.Process]:
    """`glance`, `study`, `redis`, or `web` for gunicorn's own workers."""
    found = []
    for child in psutil.Process(launcher).children():
        with suppress(psutil.Error):
            words = child.cmdline()
            if name == "web" and "gunicorn" in words:
                found += child.children()
            elif words[-2:] == ["worker", name] or (name == "redis" and "-server" in child.name()):
                found.append(child)
    return found


def megabytes(launcher: int) -> float:
    """Of all that it has started, with shared pages counted once."""
    total = 0
    for child in psutil.Process(launcher).children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_full_info().pss
    return total / 1e6
