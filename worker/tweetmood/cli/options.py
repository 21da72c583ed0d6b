"""Flags for settings, made from their one definition."""

import functools
from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer
from pydantic import SecretStr

from tweetmood.errors import InputError
from tweetmood.settings import Settings, load_settings

KAFKA = (
    "kafka_brokers", "topic", "kafka_security_protocol", "kafka_sasl_mechanism",
    "kafka_username", "kafka_ca_file", "kafka_cert_file", "kafka_key_file",
)  # fmt: skip
REDIS = ("redis_url", "redis_prefix")

Command = Callable[..., None]
Flag = tuple[Any, Any]  # Its annotation for typer, and its default.
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def new_app(help: str | None = None) -> typer.Typer:
    """A command's module names the result `app`; `main` finds it there."""
    return typer.Typer(
        help=help,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def with_flags(
    parameter: str, build: Callable[..., object], flags: Mapping[str, Flag]
) -> Callable[[Command], Command]:
    """Put `flags` in the place of a command's `parameter`, which gets `build(**their values)`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            built = build(**{name: arguments.pop(name) for name in flags})
            command(**arguments, **{parameter: built})

        parameters = [p for p in signature(command).parameters.values() if p.name != parameter]
        parameters += [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for name, (annotation, default) in flags.items()
        ]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Replace a command's parameter `settings` with a flag for each named setting."""
    return with_flags("settings", _settings, {name: _flag(name) for name in names})


def _settings(**flags: Any) -> Settings:
    _refuse_password(flags.get("redis_url"))
    return load_settings(**flags)


def _flag(name: str) -> Flag:
    field = Settings.model_fields[name]
    default = field.default
    shown = default.get_secret_value() if isinstance(default, SecretStr) else default
    option = typer.Option(
        f"--{name.replace('_', '-')}",
        help=f"{field.description} [TWEETMOOD_{name.upper()}{f'={shown}' if shown else ''}]",
        show_default=False,
    )
    return Annotated[str | None, option], None


def _refuse_password(url: str | None) -> None:
    if url and (":" in url.partition("//")[2].rpartition("@")[0] or "password=" in url):
        raise InputError(
            "--redis-url holds a password, which other users of this machine could read. "
            "Set TWEETMOOD_REDIS_PASSWORD or TWEETMOOD_REDIS_URL instead."
        )
