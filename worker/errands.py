"""Small work that a request waits for. Neither what is sent nor what comes back outlives the request."""

import json
import secrets
import time
from collections.abc import Callable
from typing import Any

from model.result import Json
from model.sentences import Refusal
from worker.queues import Queues

_REPLY = """
if redis.call('DEL', KEYS[1]) == 1 then
  redis.call('RPUSH', KEYS[2], ARGV[1])
  redis.call('EXPIRE', KEYS[2], 5)
end
"""


def sent(queues: Queues, job: str, content: bytes, unanswered: str = "no_answer") -> Json:
    """Waits for a worker's reply. With none, the refusal is `unanswered`."""
    name, seconds = secrets.token_hex(16), queues.settings.answer_seconds
    errand, reply = _keys(name)
    deadline = time.monotonic() + seconds
    queues.redis.set(errand, content, ex=seconds)
    try:
        queues.run_errand(job, name)
        while time.monotonic() < deadline:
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
