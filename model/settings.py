"""Every setting, read from the environment. docs/settings.md describes them."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from model.problem import Problem

LISTED = BeforeValidator(
    lambda given: given.lower().replace(",", " ").split() if isinstance(given, str) else given
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SEESAY_", env_ignore_empty=True, frozen=True, validate_by_name=True
    )

    home: Annotated[Path, AfterValidator(Path.expanduser)] = Path("~/.local/share/seesay")
    model: str = "lstm"
    study: bool | None = None
    selector: str = "study"
    reasoner: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    reasoner_url: str | None = None
    reasoner_key: SecretStr | None = None
    listener: str = "openai/whisper-base"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: PositiveInt | None = None
    lanes: PositiveInt | None = None
    redis_url: str | None = Field(None, validation_alias="REDIS_URL")
    redis_may_save: bool = False
    access: Literal["code", "open"] = "code"
    hosts: Annotated[tuple[str, ...], NoDecode, LISTED] = ()
    proxies: NonNegativeInt = 0
    proxy_from: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, LISTED] = ()

    keep_seconds: PositiveInt = 30 * 60
    answer_seconds: PositiveInt = 30
    stuck_seconds: PositiveInt = 15
    decode_seconds: PositiveInt = 20

    # From the capacity of two cores, which docs/deploying.md gives.
    max_waiting: PositiveInt = 200
    max_waiting_study: PositiveInt = 24
    max_photos: PositiveInt = 2000
    max_megabytes: PositiveInt = 1000
    max_upload_megabytes: PositiveInt = 400
    max_donated_megabytes: PositiveFloat = 500
    rate_limit: str = "120/minute;600/hour"

    @property
    def is_shared(self) -> bool:
        """Whether each client is held to a share."""
        return self.rate_limit != "off"

    @property
    def longest_wait(self) -> int:
        """For a question whose workers are running, but slow or still loading."""
        return 4 * self.answer_seconds

    @property
    def redis_bytes(self) -> int:
        """All that Redis can come to: stored photos, their answers, recordings and promoted bundles."""
        return (self.max_megabytes * 5 // 4 + 200) * 10**6


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"SEESAY_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise Problem(" ".join(faults)) from None
