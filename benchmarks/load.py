"""Loads a real service on this machine: `python -m benchmarks.load streams|uploads|capacity|overload`."""

import io
import os
import resource
import signal
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click
import httpx
from PIL import Image

from benchmarks.parts import megabytes, parts
from benchmarks.server import Client, serving
from benchmarks.timing import QUESTIONS, encoded, milliseconds, pictures, report
from model.limits import UPLOAD_BYTES

FOLDER = click.argument("folder", type=click.Path(exists=True, path_type=Path), required=False)


@click.group(help=__doc__)
def main() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(8192, most), most))


@main.command()
def streams() -> None:
    """Times the page beside 1,000 open streams and 50 slow uploads."""
    with (
        serving(["--no-study"], SEESAY_RATE_LIMIT="off", SEESAY_ANSWER_SECONDS="300") as server,
        Client(server.url) as client,
        ExitStack() as stack,
    ):
        (worker,) = parts(server.process.pid, "glance")
        worker.send_signal(signal.SIGSTOP)  # So that the questions stay open.
        stack.callback(worker.send_signal, signal.SIGCONT)
        photos = [client.upload(encoded(picture, 800, "JPEG")) for picture in pictures(None, 100)]

        def opened(request: str, headers: str = "") -> socket.socket:
            line = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port)))
            cookie = f"Cookie: seesay={client.cookies['seesay']}"
            line.sendall(f"{request} HTTP/1.1\r\nHost: localhost\r\n{cookie}\r\n{headers}\r\n".encode())
            return line

        listeners = [opened(f"GET /api/v1/questions/{client.ask(photo, '')}/events") for photo in photos * 10]
        form = "Content-Type: multipart/form-data; boundary=cut\r\nContent-Length: 5000000\r\n"
        senders = [opened("POST /api/v1/photos", form) for _ in range(50)]
        for line in senders:
            line.sendall(b'--cut\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n')
        times = []
        for _ in range(100):
            for line in senders:
                line.sendall(bytes(2000))
            times.append(milliseconds(lambda: client.get("/").raise_for_status()))
        report("The page", times)
        heard = [line.recv(1 << 20) for line in listeners]
        click.echo(
            f"{sum(b': waiting' in each and b'failed' not in each for each in heard)} streams were open"
        )


def _largest(form: str) -> bytes:
    """The most pixels and the most bytes allowed."""
    size, mode = ((17_000, 12_900), "RGB") if form == "JPEG" else ((12_000, 9_100), "RGBA")
    options = {"progressive": True, "subsampling": 0} if form == "JPEG" else {"compress_level": 1}
    pictures(None, 1)[0].convert(mode).resize(size, Image.Resampling.NEAREST).save(
        file := io.BytesIO(), form, **options
    )
    return file.getvalue() + os.urandom(UPLOAD_BYTES - file.tell())


@main.command()
def uploads() -> None:
    """The memory that twenty of the largest uploads take at once."""
    with serving(["--no-study"], SEESAY_RATE_LIMIT="off") as server, ThreadPoolExecutor(20) as pool:
        for form in ("JPEG", "PNG"):

            def send(data: bytes) -> int:
                with Client(server.url) as client:
                    return client.post("/api/v1/photos", files={"photo": ("photo", data)}).status_code

            data, idle, peak = _largest(form), megabytes(server.process.pid), 0.0
            sending = [pool.submit(send, data) for _ in range(20)]
            while not all(each.done() for each in sending):
                peak = max(peak, megabytes(server.process.pid))
            statuses = dict(Counter(each.result() for each in sending))
            click.echo(f"{form}: {peak - idle:,.0f} MB above idle, with statuses {statuses}")


@main.command()
@FOLDER
def capacity(folder: Path | None) -> None:
    """New photos answered each second by one worker that is never idle."""
    photos = [encoded(picture, 800, "JPEG") for picture in pictures(folder, 24)]
    for name, options, rounds in (("glance", ["--no-study"], 10), ("study", [], 1)):
        with serving(options, SEESAY_RATE_LIMIT="off") as server, Client(server.url) as client:
            client.get("/")  # For the cookie, which uploads sent together would each be given afresh.
            ids: list[str] = []

            def ask(photo: bytes | str, client: Client = client, ids: list[str] = ids) -> None:
                ids.append(sent := client.upload(photo) if isinstance(photo, bytes) else photo)
                client.answer(sent, QUESTIONS[0])

            for kind, work in (("new photos", photos * rounds), ("further questions", None)):
                jobs, start = list(work or ids[-12:] * 2 * rounds), time.perf_counter()
                with ThreadPoolExecutor(4) as pool:
                    list(pool.map(ask, jobs))
                click.echo(f"The {name}: {len(jobs) / (time.perf_counter() - start):.1f} {kind} a second")


@main.command()
@FOLDER
@click.option("--rate", default=15, show_default=True, help="Photos a second: ten times the capacity.")
@click.option("--seconds", default=30, show_default=True)
def overload(folder: Path | None, rate: int, seconds: int) -> None:
    """A crowd, and then one client, send far too much, while one more person asks politely."""
    photos = [encoded(picture, 800, "JPEG") for picture in pictures(folder, 20)]
    with serving(SEESAY_PROXIES="1", SEESAY_ACCESS="open", SEESAY_RATE_LIMIT="10000/minute") as server:

        def visit(address: int, number: int) -> tuple[str, float]:
            # Only a header: the requests all go to loopback.
            with Client(
                server.url,
                headers={"X-Forwarded-For": f"127.1.{address // 250}.{address % 250}"},
                verify=False,
            ) as client:
                start = time.perf_counter()
                try:
                    events = list(client.events(client.ask(client.upload(photos[number % 20]), QUESTIONS[0])))
                    placed = ", told its place" * any(event["event"] == "place" for event in events)
                    outcome = f"{events[-1]['event']} by the {events[-1]['data']['source']}{placed}"
                except httpx.HTTPStatusError as error:
                    outcome = (
                        f"{error.response.status_code}, Retry-After {error.response.headers['Retry-After']}"
                    )
                return outcome, 1000 * (time.perf_counter() - start)

        for title, spread in (("A crowd", 1), ("One client", 0)):
            with ThreadPoolExecutor(100) as pool:
                visits, polite = [], []
                for number in range(rate * seconds):
                    visits.append(pool.submit(visit, spread * number, number))
                    if not spread and number % (5 * rate) == 4 * rate:
                        polite.append(pool.submit(visit, 1, number))
                    time.sleep(1 / rate)
            for who, results in ((title, visits), ("The polite one", polite)):
                outcomes = [each.result() for each in results]
                for outcome in sorted({outcome for outcome, _ in outcomes}):
                    report(f"{who}: {outcome}", [taken for each, taken in outcomes if each == outcome])


if __name__ == "__main__":
    main()
