"""The access code, and the secret behind the cookie that it earns. Both are made once and kept."""

import hmac
import os
import secrets
from contextlib import suppress
from tempfile import NamedTemporaryFile

from pydantic import BaseModel, Field, ValidationError

from model.problem import Problem
from model.settings import Settings

DIGITS = 12


class Keys(BaseModel):
    format: int = 1
    code: str = Field(pattern=rf"^\d{{{DIGITS}}}$")
    secret: str = Field(min_length=32)

    @property
    def spoken_code(self) -> str:
        """In threes, which a screen reader says as short numbers."""
        return " ".join(self.code[start : start + 3] for start in range(0, DIGITS, 3))

    @property
    def token(self) -> str:
        """It changes with the code, so a new code shuts out everyone who had the old."""
        return hmac.new(self.secret.encode(), self.code.encode(), "sha256").hexdigest()

    def admits(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), self.token.encode())

    def opens_to(self, typed: str) -> bool:
        return hmac.compare_digest("".join(filter(str.isalnum, typed)).encode(), self.code.encode())


def read_keys(settings: Settings) -> Keys:
    path = settings.home / "access.json"
    if not path.exists():
        made = Keys(code=f"{secrets.randbelow(10**DIGITS):0{DIGITS}}", secret=secrets.token_hex(32))
        settings.home.mkdir(parents=True, exist_ok=True)
        # Linked whole into place, so that processes which start together all get the first.
        with NamedTemporaryFile("w", dir=settings.home) as draft, suppress(FileExistsError):
            print(made.model_dump_json(), file=draft, flush=True)
            os.link(draft.name, path)
    try:
        return Keys.model_validate_json(path.read_bytes())
    except ValidationError:
        raise Problem(f"{path} is damaged. Delete it, and Seesay will make a new access code.") from None
