"""`seesay doctor`: what is in order, and how to mend what is not."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import psutil
from redis import RedisError

from app.embedded_redis import running_urls, server_program
from model import hub
from model.derived import shelf
from model.manifest import read_bundle
from model.problem import FULL_DISK, Problem, advice_for
from model.retraining.live import ROLES, copy_of, live_bundle, read_history
from model.settings import Settings
from model.terminal import one_line
from worker.connection import checked
from worker.presence import Presence
from worker.queues import TAKES

LEAST_DISK = 200e6
MEMORY = {True: 4e9, False: 1.5e9}
"""With the study, and without."""


def examine(settings: Settings) -> bool:
    """Prints a line for each check, and says whether all passed."""
    well = True
    for name, check in _checks(settings):
        try:
            found = f"OK. {check()}"
        except (Problem, OSError, RedisError, RuntimeError) as error:
            well, found = False, f"PROBLEM. {advice_for(error) or error}"
        click.echo(f"{name}: {one_line(found)}")
    return well


def _checks(settings: Settings) -> Iterator[tuple[str, Callable[[], str]]]:
    if url := settings.redis_url or next(running_urls(), None):
        connected = settings.model_copy(update={"redis_url": url})
        yield "Redis", partial(_redis, connected)
        yield "Workers", partial(_workers, connected)
    else:
        yield "Redis", lambda: f"Seesay is not running here. `seesay serve` will start {server_program()}."
    yield "Data folder", partial(_home, settings.home)
    yield "Prepared models", lambda: _home(shelf())
    yield "Bundles", partial(_bundles, settings)
    names = [hub.VGG]
    if settings.study is not False:
        names += [settings.listener, *([] if settings.reasoner_url else [settings.reasoner])]
    for name in names:
        yield name, partial(_model, name)
    yield "Device", partial(_device, settings)


def _redis(settings: Settings) -> str:
    redis: Any = checked(settings)
    about = redis.info()
    if 0 < about.get("maxmemory", 0) < settings.redis_bytes:
        raise Problem(f"Raise its maxmemory to {settings.redis_bytes}, or lower SEESAY_MAX_MEGABYTES.")
    if about["used_memory"] >= settings.max_megabytes * 1e6:
        raise Problem("It is full, so uploads are refused. Raise SEESAY_MAX_MEGABYTES.")
    if not settings.redis_may_save and redis.slowlog_len():
        raise Problem("Its slow log keeps parts of questions. Start it with --slowlog-max-len 0.")
    logs = redis.config_get("commandlog-large-*-max-len") if not settings.redis_may_save else {}
    if options := [f"--{name} 0" for name, length in sorted(logs.items()) if int(length)]:
        raise Problem(f"Its command log keeps parts of photos. Start it with {' '.join(options)}.")
    return f"Version {about['redis_version']}, using {about['used_memory'] / 1e6:,.0f} MB."


def _workers(settings: Settings) -> str:
    try:
        presence = Presence(checked(settings), settings)
    except Problem:
        raise Problem("They cannot be checked until Redis is in order.") from None
    workers = presence.workers()
    for name in TAKES if presence.has_study() else ["glance"]:
        ours = [worker for worker in workers if worker["queue"] == name]
        if not ours:
            raise Problem(f"There is no {name} worker. Run `seesay worker {name}` with this REDIS_URL.")
        if not any("device" in worker for worker in ours):
            raise Problem(f"The {name} worker is still loading. If this lasts, read its log.")
    found = sorted(f"{each['queue']} on {each['host']} ({each.get('device', 'loading')})" for each in workers)
    unread = "" if presence.has_study() else " With no study worker, nothing is read."
    return f"{', '.join(found)}.{unread}"


def _home(home: Path) -> str:
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise Problem(
            advice_for(error) or f"{home} cannot be written. Set SEESAY_HOME to a folder that can."
        ) from error
    if (free := shutil.disk_usage(home).free) < LEAST_DISK:
        raise Problem(FULL_DISK)
    return f"{home} has {free / 1e9:,.1f} GB free."


def _bundles(settings: Settings) -> str:
    import torch

    from model.bundle import load_model

    for promotion in {each.role: each for each in read_history(settings.home).promotions}.values():
        read_bundle(copy_of(settings.home, promotion.id))
    bundles = [live_bundle(settings, role) for role in ROLES]
    for bundle in bundles:
        load_model(bundle, bundle.manifest.hub.get(hub.VGG, ""), torch.device("cpu"))
    read_bundle(settings.selector).serving("study")
    return f"The glance is {bundles[0].name}."


def _model(name: str) -> str:
    if not (folder := hub.downloaded(name)):
        raise Problem("It is not downloaded, or only in part. `seesay serve` fetches it, given a network.")
    hub.check_whole(folder)
    return f"It is in {folder}."


def _device(settings: Settings) -> str:
    import torch

    from model.device import choose_device, cpu_has

    needed, memory = MEMORY[settings.study is not False], psutil.virtual_memory().total
    if memory < needed:
        raise Problem(
            f"Seesay needs {needed / 1e9:g} GB of memory, and there is {memory / 1e9:.1f}. Try --no-study."
        )
    if (device := choose_device(settings)).type == "cuda":
        torch.ones(1, device=device).sum().item()
        return f"{torch.cuda.get_device_name()}, with {torch.cuda.mem_get_info()[0] / 1e9:.1f} GB free."
    if settings.device == "auto" and shutil.which("nvidia-smi"):
        raise Problem("torch finds no GPU. Update the NVIDIA driver, or set SEESAY_DEVICE=cpu.")
    slow = "" if cpu_has("avx512_bf16", "amx_bf16") else " It lacks bfloat16, so the study is slower."
    return f"The CPU, with {torch.get_num_threads()} threads.{slow}"
