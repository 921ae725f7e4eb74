"""A recording on its way to a worker, and its words on their way back. Neither outlives the request."""

import json
import secrets
import time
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


def transcribed(recording: bytes, queues: Queues) -> str:
    """Waits for a study worker's words."""
    name, seconds = secrets.token_hex(16), queues.settings.answer_seconds
    sound, words = _keys(name)
    deadline = time.monotonic() + seconds
    queues.redis.set(sound, recording, ex=seconds)
    try:
        queues.hear(name)
        while time.monotonic() < deadline:
            if popped := queues.redis.blpop([words], 1):
                reply = json.loads(popped[1])
                if "refusal" in reply:
                    raise Refusal(reply["refusal"])
                return str(reply["text"])
    finally:
        queues.redis.delete(sound, words)
    raise Refusal("not_heard")


def waiting(redis: Any, name: str) -> bytes | None:
    found: bytes | None = redis.get(_keys(name)[0])
    return found


def reply(redis: Any, name: str, found: Json) -> None:
    """Dropped if nobody waits for it any more."""
    redis.eval(_REPLY, 2, *_keys(name), json.dumps(found))


def _keys(name: str) -> tuple[str, str]:
    return f"seesay:recording:{name}", f"seesay:heard:{name}"
