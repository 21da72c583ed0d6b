"""Every setting: a flag, a TWEETMOOD_ variable or a line in `.env`, in that order."""

import functools
import logging
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from tweetmood.errors import InputError

_UPPER = BeforeValidator(str.upper)
_NEAR = 0.8  # "topci" is this near "topic"; Kubernetes's "redis_port" is less near any setting.

log = logging.getLogger(__name__)


def _topic_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
        raise ValueError("a topic's name is at most 249 letters, digits, dots, _ and -")
    return name


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TWEETMOOD_", env_file=".env", env_file_encoding="utf-8-sig",
        env_ignore_empty=True, extra="ignore", frozen=True,
    )  # fmt: skip

    kafka_brokers: str = Field("127.0.0.1:9092", description="Kafka brokers, comma-separated.")
    kafka_security_protocol: Annotated[
        Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _UPPER
    ] = Field("PLAINTEXT", description="PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.")
    kafka_sasl_mechanism: Annotated[Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], _UPPER] = (
        Field("PLAIN", description="PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.")
    )
    kafka_username: str | None = Field(None, description="The SASL user.")
    kafka_password: SecretStr | None = None
    kafka_ca_file: Path | None = Field(None, description="Certificates to trust, as PEM.")
    kafka_cert_file: Path | None = Field(None, description="A client certificate, as PEM.")
    kafka_key_file: Path | None = Field(None, description="The client certificate's key.")
    kafka_session_seconds: float = Field(
        10, ge=1, le=1800, description="How long a silent worker keeps its partitions."
    )
    topic: Annotated[str, AfterValidator(_topic_name)] = Field("tweets", description="The topic.")
    group: str = Field("tweetmood", min_length=1, description="The workers' consumer group.")
    start: Annotated[Literal["earliest", "latest"], BeforeValidator(str.lower)] = Field(
        "earliest", description="Where to begin when Redis holds no position: earliest or latest."
    )

    redis_url: SecretStr = Field(
        SecretStr("redis://127.0.0.1:6379/0"), description="Where Redis is."
    )
    redis_password: SecretStr | None = None
    redis_prefix: str = Field("tweetmood", min_length=1, description="What every key starts with.")
    max_results: int = Field(1_000_000, gt=0, description="The most results kept in Redis.")
    max_bytes: ByteSize = Field(
        ByteSize(10**9), gt=0, description="The most memory that results take in Redis, as in 1GB."
    )

    model: Path | None = Field(None, description="A bundle's folder.")
    track: str = Field("", description="Terms to follow, as in 'apple=apple|#iphone,@delta'.")
    http_host: str = Field("127.0.0.1", description="Where /metrics, /healthz and /readyz listen.")
    http_port: int = Field(6066, ge=0, le=65535, description="Their port.")

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        """The usual ones. Only here are the names that match no setting to be seen."""
        variables, file = sources["env_settings"], sources["dotenv_settings"]
        for name, value in {**file.env_vars, **variables.env_vars}.items():
            if value and re.fullmatch(r"[\w-]+", name):  # Else the name may hold a password.
                _warn_if_misspelt(name)
        return sources["init_settings"], variables, file


@functools.cache  # Once for each name.
def _warn_if_misspelt(name: str) -> None:
    prefix, _, field = name.partition("_")
    if not get_close_matches(prefix, ["tweetmood"], cutoff=_NEAR):
        return
    for meant in get_close_matches(field, list(Settings.model_fields), 1, _NEAR):
        if name != (setting := f"tweetmood_{meant}"):
            log.warning("Ignoring %s. Did you mean %s?", name.upper(), setting.upper())


def load_settings(**flags: Any) -> Settings:
    """The settings, with those of `flags` that are not None taking precedence."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        faults = [f"TWEETMOOD_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors()]
        raise InputError(f"Cannot use the settings. {' '.join(faults)}") from None
    except UnicodeDecodeError:
        raise InputError("Cannot read .env, which is not UTF-8. Save it as UTF-8.") from None
