"""A bundle: both models, their vocabulary and their cleaner, as a folder of plain files.

`bundle.json` names the other two files, and their names carry their checksums. So a damaged
bundle is known on load, and replacing `bundle.json` changes from one bundle to the next at once.
"""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
import safetensors.numpy
from safetensors import SafetensorError

from tweetmood.errors import InputError
from tweetmood.model.network import Network
from tweetmood.saving import replacing
from tweetmood.text.cleaner import CleanerOptions
from tweetmood.text.vocabulary import LARGEST, RESERVED

FORMAT = 1
MANIFEST = "bundle.json"
MODELS = ("word2vec", "glove")
SHIPPED = Path(__file__).parent / "shipped"
MOST_LABELS = 256

_CONTENT = re.compile(r"\A(vocabulary-[0-9a-f]{16}\.txt|weights-[0-9a-f]{16}\.safetensors)\Z")


class _Version(msgspec.Struct):
    format: int


class _Manifest(_Version):
    labels: Annotated[
        tuple[Annotated[str, msgspec.Meta(min_length=1)], ...],
        msgspec.Meta(min_length=2, max_length=MOST_LABELS),
    ]
    languages: tuple[str, ...]
    cleaner: CleanerOptions
    vocabulary: Annotated[str, msgspec.Meta(pattern=_CONTENT.pattern)]
    weights: Annotated[str, msgspec.Meta(pattern=_CONTENT.pattern)]


@dataclass(frozen=True, eq=False)
class Bundle:
    labels: tuple[str, ...]
    languages: tuple[str, ...]  # With none, every language is scored.
    cleaner: CleanerOptions
    words: list[str]
    networks: dict[str, Network]

    @cached_property
    def id(self) -> str:
        return _id(self.to_files()[MANIFEST])

    def describe(self) -> dict[str, Any]:
        models = {
            name: {
                "embedding_dim": network.word_vectors.shape[1],
                "units": network.units,
                "bidirectional": len(network.directions) == 2,
            }
            for name, network in self.networks.items()
        }
        return {
            "id": self.id,
            "format": FORMAT,
            "labels": list(self.labels),
            "languages": list(self.languages),
            "words": len(self.words),
            "cleaner": msgspec.to_builtins(self.cleaner),
            "models": models,
        }

    def to_files(self) -> dict[str, bytes]:
        """Each file's content by name, the manifest last."""
        vocabulary = "".join(f"{word}\n" for word in self.words).encode()
        weights = safetensors.numpy.save(
            {
                f"{model}.{name}": array.copy(order="C")
                for model in MODELS
                for name, array in self.networks[model].to_arrays().items()
            }
        )
        files = {
            f"vocabulary-{_checksum(vocabulary)}.txt": vocabulary,
            f"weights-{_checksum(weights)}.safetensors": weights,
        }
        manifest = _Manifest(FORMAT, self.labels, self.languages, self.cleaner, *files)
        return files | {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"}

    def save(self, folder: Path) -> None:
        """A bundle that is already there stays whole until this one is."""
        files = self.to_files()
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with replacing(folder / name) as partial:
                partial.write_bytes(content)
        for old in folder.iterdir():
            if _CONTENT.match(old.name) and old.name not in files:
                old.unlink()


def load_bundle(path: Path | str | None = None) -> Bundle:
    """The bundle in a folder; the shipped one by default."""
    folder = SHIPPED if path is None else Path(path).expanduser()
    folder = folder.parent if folder.name == MANIFEST else folder
    return _load(lambda name: (folder / name).read_bytes(), f"the model in {folder}")


def bundle_from_files(files: Mapping[str, bytes]) -> Bundle:
    return _load(files.__getitem__, "the model")


def _load(read: Callable[[str], bytes], what: str) -> Bundle:
    try:
        return _parse(read)
    except OSError as error:
        cause = f"{Path(error.filename).name}: {error.strerror}"
    except KeyError as error:
        cause = f"{error} is missing"
    except (ValueError, RecursionError, msgspec.DecodeError, SafetensorError) as error:
        cause = str(error)
    raise InputError(f"Cannot load {what} ({cause}). Name a folder that `tweetmood train` wrote.")


def _parse(read: Callable[[str], bytes]) -> Bundle:
    text = read(MANIFEST)
    if (version := msgspec.json.decode(text, type=_Version).format) != FORMAT:
        raise InputError(
            f"The model has format {version}, and this tweetmood reads format {FORMAT}. "
            "Upgrade tweetmood."
        )
    manifest = msgspec.json.decode(text, type=_Manifest)
    if len(set(manifest.labels)) < len(manifest.labels):
        raise ValueError("a label is listed twice")
    words = _words(_verified(manifest.vocabulary, read))
    arrays = safetensors.numpy.load(_verified(manifest.weights, read))
    networks = {
        model: Network.from_arrays(_under(f"{model}.", arrays), len(words), len(manifest.labels))
        for model in MODELS
    }
    bundle = Bundle(manifest.labels, manifest.languages, manifest.cleaner, words, networks)
    vars(bundle)["id"] = _id(text)  # Known already: spares writing the files again.
    return bundle


def _verified(name: str, read: Callable[[str], bytes]) -> bytes:
    content = read(name)
    if _checksum(content) not in name:
        raise ValueError(f"{name} is damaged")
    return content


def _words(content: bytes) -> list[str]:
    words = content.decode().split("\n")[:-1]
    if tuple(words[: len(RESERVED)]) != RESERVED or b" " in content or len(words) > LARGEST:
        raise ValueError("the vocabulary is not one of tweetmood's")
    return words


def _under(prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _id(manifest: bytes) -> str:
    """The same however the manifest is laid out."""
    return _checksum(msgspec.json.encode(msgspec.json.decode(manifest, type=_Manifest)))[:8]
