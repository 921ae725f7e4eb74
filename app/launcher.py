"""`seesay serve`: Redis, workers and gunicorn, started, watched and stopped together."""

import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import click
import httpx
import psutil
import segno
from redis import Redis, RedisError

from app import ROOT
from app.certificate import certificate, local_addresses
from app.children import Child
from app.embedded_redis import embedded_redis
from app.keys import read_keys
from model import hub
from model.problem import Problem
from model.secrecy import forbid_core_dumps
from model.settings import Settings
from worker.connection import checked
from worker.line import Line

# -P keeps a folder named app or model in the admin's working folder from hiding ours.
PYTHON = [sys.executable, "-P", "-m"]
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(settings: Settings, port: int, workers: int, lan: bool) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, _stop)
    forbid_core_dumps()
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port, lan))
        hub.fetch(hub.VGG)  # Here, so that the download shows once however many workers start.
        study = settings.study is not False
        if study and not settings.reasoner_url:
            hub.fetch_model(settings.reasoner)
        if study:
            hub.fetch_model(settings.listener)
        # On loopback only this machine's own users can reach it, unless a proxy stands in front.
        chosen = "access" in settings.model_fields_set
        locked = settings.access == "code" and (lan or chosen or settings.proxies > 0)
        keys = read_keys(settings) if locked else None
        children, own_line = [], None
        if url := settings.redis_url:
            checked(settings)
        else:
            redis, url = stack.enter_context(embedded_redis(settings.redis_bytes))
            children.append(redis)
            own_line = Line(Redis.from_url(url), settings)

        click.echo("Loading the models.")
        threads = settings.threads or max(1, _cores() // workers)
        environment = {"REDIS_URL": url, "SEESAY_THREADS": str(threads), "SEESAY_STUDY": str(study)}
        environment |= {
            "SEESAY_ACCESS": "code" if locked else "open",
            "SEESAY_HOME": str(settings.home.resolve()),
        }
        if lan and not settings.proxy_from:
            environment["SEESAY_PROXY_FROM"] = "127.0.0.0/8"  # Or any phone could name its own address.
        working = []
        for name in (["glance", "study"] if study else ["glance"]) * workers:
            worker = Child(f"A {name} worker", [*PYTHON, "app", "worker", name], environment)
            working.append(stack.enter_context(worker))
        children += working

        addresses = local_addresses() if lan else ["127.0.0.1"]
        pem = certificate(settings.home.resolve(), addresses) if lan else None
        children.append(stack.enter_context(_start_web(listener, pem, environment)))

        urls = [
            f"{'https' if lan else 'http'}://{address}:{listener.getsockname()[1]}" for address in addresses
        ]
        _wait_until_ready(urls[-1], children)
        stack.callback(_finish, working, own_line, settings.answer_seconds)
        if keys and lan:
            # The code follows a #, so that it is never sent as part of an address.
            segno.make(f"{urls[0]}/#{keys.code}", error="l").terminal(compact=True)
            click.echo(f"Scan the QR code above with a phone, or open {urls[0]} there.")
        if keys:
            click.echo(f"The access code is {keys.spoken_code}")
        click.echo(f"Seesay is ready at {' and '.join(urls)} (Ctrl-C stops it).")
        _watch(children)


def _stop(*_signal: object) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # A second Ctrl-C must not cut the clearing up short.
    sys.exit(0)


def _cores() -> int:
    allowed = len(psutil.Process().cpu_affinity()) if sys.platform == "linux" else psutil.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or 1)


def _listen(port: int, lan: bool) -> socket.socket:
    """Bound here, so that a taken port is the first thing said and a restart drops no connection."""
    try:
        return socket.create_server(("" if lan else "127.0.0.1", port), backlog=2048)
    except OSError as error:
        raise Problem(
            f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
        ) from error


def _start_web(listener: socket.socket, pem: Path | None, environment: dict[str, str]) -> Child:
    options = ["--config", "python:app.gunicorn_settings", "--bind", f"fd://{listener.fileno()}"]
    if pem:
        options += ["--certfile", str(pem), "--keyfile", str(pem)]
    # gunicorn imports from its working folder, whatever Python is told.
    command = [*PYTHON, "gunicorn", *options, "wsgi:app"]
    return Child("The web server", command, environment, [listener.fileno()], ROOT)


def _wait_until_ready(url: str, children: list[Child]) -> None:
    with httpx.Client(verify=False, trust_env=False, timeout=1) as client:  # It is our own socket.
        while True:
            if ended := next((child for child in children if child.ended), None):
                raise Problem(f"{ended.name} did not start. The reason is above.")
            try:
                if client.get(f"{url}/readyz").is_success:
                    return
            except httpx.TransportError:
                pass
            time.sleep(0.1)


def _watch(children: list[Child]) -> None:
    while True:
        time.sleep(0.5)
        for child in children:
            status = child.process.poll()
            if status is not None and child.revive():
                click.echo(f"{child.name} ended with status {status}, and has been started again.", err=True)


def _finish(workers: list[Child], own_line: Line | None, seconds: int) -> None:
    """While the web part is still there to pass it on: running jobs end, and so must the questions
    that would be lost with our own Redis."""
    if own_line:
        with suppress(RedisError):
            own_line.close()
    for worker in workers:
        worker.process.terminate()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not all(worker.ended for worker in workers):
        time.sleep(0.05)
    if own_line:
        with suppress(RedisError):
            own_line.give_up()
