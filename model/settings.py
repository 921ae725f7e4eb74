"""Every setting, read from the environment. docs/settings.md describes them."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from model.problem import Problem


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
    redis_url: str | None = Field(None, validation_alias="REDIS_URL")
    access: Literal["code", "open"] = "code"
    proxies: NonNegativeInt = 0

    keep_seconds: PositiveInt = 30 * 60
    answer_seconds: PositiveInt = 30
    decode_seconds: PositiveInt = 20

    # On two cores the glance clears 200 waiting jobs in about five seconds, and the study 40 in
    # the time that a question may wait. A stored photo takes 0.2 MB, and up to 5 with its picture.
    max_waiting: PositiveInt = 200
    max_waiting_study: PositiveInt = 40
    max_photos: PositiveInt = 2000
    max_megabytes: PositiveInt = 1000
    max_donated_megabytes: PositiveFloat = 500
    rate_limit: str = "120/minute;600/hour"


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"SEESAY_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise Problem(" ".join(faults)) from None
