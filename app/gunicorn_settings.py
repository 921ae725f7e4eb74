"""gunicorn's settings, for `seesay serve` and `gunicorn wsgi:app` alike."""

import resource

# An open event stream holds a thread, and threads are made only as they are needed.
worker_class = "gthread"
threads = 2048
worker_connections = 3000
graceful_timeout = 3
control_socket_disable = True
loglevel = "error"  # It would warn of each visit by a phone that does not yet trust the certificate.
# SEESAY_PROXIES alone decides whether forwarded headers are believed.
forwarded_allow_ips = ""


def on_starting(_arbiter: object) -> None:
    """Each stream takes two files, its own socket and Redis's, and 1,024 is a common limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8192 if hard == resource.RLIM_INFINITY else min(8192, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
