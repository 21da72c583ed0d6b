"""Finished work on disk, named by what it was made from, so that a stopped study goes on."""

from pathlib import Path
from typing import TypeVar

import msgspec

from tweetmood.errors import InputError
from tweetmood.saving import replacing
from tweetmood_trainer.fingerprints import fingerprint

Value = TypeVar("Value")

_VERSION = 1  # Part of every name, so files of another version are never read.


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make {folder} ({error.strerror}). Choose another --out."
            ) from None

    def path(self, name: str, *made_from: object) -> Path:
        return self._folder / f"{fingerprint([_VERSION, *made_from])}-{name}"


def recall(path: Path, kind: type[Value]) -> Value | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def keep(path: Path, value: object) -> None:
    with replacing(path) as partial:
        partial.write_bytes(msgspec.json.encode(value))
