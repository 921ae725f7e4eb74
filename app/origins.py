"""Where a request may come from, and what it may call us."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.middleware.proxy_fix import ProxyFix

from app.service import service
from model.sentences import Refusal
from model.settings import Settings

_MACHINE = socket.gethostname().lower()
OWN_NAMES = ("localhost", _MACHINE, f"{_MACHINE.partition('.')[0]}.local")


def refuse_other_hosts() -> None:
    """Another site can point its own name at this machine, and so pass for us in a browser. It cannot
    do that with a bare address."""
    name = _name_in(f"//{request.host}")
    with suppress(ValueError):
        ip_address(name)
        return
    if name not in (*OWN_NAMES, *_hosts()):
        raise Refusal("wrong_host")


def refuse_other_sites() -> None:
    """A link from elsewhere may open a page, and nothing more."""
    if request.method in ("GET", "HEAD") and not request.path.startswith("/api/"):
        return
    if site := request.headers.get("Sec-Fetch-Site"):
        is_ours = site in ("same-origin", "none")
    else:  # Browsers send that only over HTTPS or to loopback, and older ones never do.
        origin = request.headers.get("Origin")
        is_ours = not origin or origin.partition("://")[2] == request.host or _name_in(origin) in _hosts()
    if not is_ours:
        raise Refusal("cross_site")


def behind_proxies(app: WSGIApplication, settings: Settings) -> WSGIApplication:
    fixed = ProxyFix(app, x_for=settings.proxies, x_proto=1)

    def either(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        peer, networks = environ.get("REMOTE_ADDR"), settings.proxy_from
        believed = not networks or not peer or any(ip_address(peer) in network for network in networks)
        return (fixed if believed else app)(environ, start)

    return either


def _hosts() -> list[str]:
    """An admin may have written a whole address."""
    return [name for host in service().settings.hosts if (name := _name_in(f"//{host.rpartition('//')[2]}"))]


def _name_in(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""
