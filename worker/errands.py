"""Small work that a request waits for. Neither what is sent nor what comes back outlives the request."""

import hashlib
import json
import secrets
import time
from collections.abc import Callable
from typing import Any

from model.result import Json
from model.sentences import Refusal
from worker.queues import JOBS, Queues
from worker.store import Client

_REPLY = """
if redis.call('DEL', KEYS[1]) == 1 then
  redis.call('RPUSH', KEYS[2], ARGV[1])
  redis.call('EXPIRE', KEYS[2], 5)
end
"""


def sent(queues: Queues, client: Client, job: str, content: bytes, unanswered: str = "no_answer") -> Json:
    """Waits for a worker's reply. With none, the refusal is `unanswered`."""
    settings, sender = queues.settings, hashlib.sha256(client.address.encode()).hexdigest()[:8]
    waiting = [each for each in queues.waiting(JOBS[job]) if each.startswith(job)]
    most = (settings.max_waiting_study if JOBS[job] == "study" else settings.max_waiting) / 2
    if len(waiting) >= most:
        raise Refusal("busy")
    if settings.is_shared and sum(sender in each for each in waiting) >= max(2, most / 3):
        raise Refusal("too_much")
    name, seconds = sender + secrets.token_hex(12), settings.answer_seconds
    errand, reply = _keys(name)
    deadline = time.monotonic() + seconds
    again = time.monotonic() + 0.3 * seconds  # Once more then, in case its worker has died.
    queues.redis.set(errand, content, ex=seconds)
    try:
        queues.enqueue(job, name, first=True)
        while time.monotonic() < deadline:
            if time.monotonic() >= again:
                again = deadline
                queues.enqueue(job, name, first=True)
            if popped := queues.redis.blpop([reply], 1):
                found: Json = json.loads(popped[1])
                if "refusal" in found:
                    raise Refusal(found["refusal"] or unanswered)
                return found
    finally:
        queues.redis.delete(errand, reply)
    raise Refusal(unanswered)


def run(redis: Any, name: str, work: Callable[[bytes], Json]) -> None:
    """The worker's side. The reply is dropped if nobody waits for it any more."""
    found: Json = {"refusal": None}
    try:
        if content := redis.get(_keys(name)[0]):
            found = work(content)
    except Refusal as refusal:
        found = {"refusal": refusal.code}
    finally:
        redis.eval(_REPLY, 2, *_keys(name), json.dumps(found))


def _keys(name: str) -> tuple[str, str]:
    return f"seesay:errand:{name}", f"seesay:reply:{name}"
