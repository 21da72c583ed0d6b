"""Vector files: word2vec's text and binary formats and GloVe's headerless text, gzipped or not."""

import contextlib
import re
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from gensim import downloader, utils
from gensim.models import KeyedVectors

from tweetmood.errors import InputError, TweetmoodError
from tweetmood.saving import replacing
from tweetmood.wording import counted
from tweetmood_trainer.embeddings.options import Format

_DOWNLOADER_NAME = re.compile(r"(glove|word2vec|fasttext|conceptnet)(-[a-z0-9]+)+")
_FIELD = re.compile(r"[^ \t\r\n]+")  # Not `split()`: other white space is a word in GloVe's files.
_NUMBER = re.compile(r"-?\d*\.?\d+(e-?\d+)?")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")  # Any few numbers in binary have such a byte.


def load_vectors(source: str | Path) -> KeyedVectors:
    """From a file, or by a name of gensim's downloader, such as glove-twitter-100."""
    path = Path(source)
    if not path.exists() and _DOWNLOADER_NAME.fullmatch(str(source)):
        path = _downloaded(str(source))
    try:
        vectors = _read(path)
    except FileNotFoundError:
        raise InputError(
            f"There is no vector file {path}. Give a file, or a name of gensim's downloader, "
            "such as glove-twitter-100."
        ) from None
    except (OSError, EOFError, ValueError, MemoryError, zlib.error) as error:
        raise InputError(
            f"Cannot read {path} as word vectors ({error}). It must be in word2vec's "
            "binary format, or have a word and its numbers on each line."
        ) from None
    return vectors


def save_vectors(vectors: KeyedVectors, path: Path, format: Format) -> None:
    """A name that ends in .gz is compressed. An existing file is replaced only by a whole one."""
    try:
        with replacing(path) as partial:
            vectors.save_word2vec_format(
                str(partial), binary=format == "binary", write_header=format != "glove"
            )
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Choose another path.") from None


def _read(path: Path) -> KeyedVectors:
    name = str(path.resolve())  # gensim would take a relative "s3:..." for an address.
    with utils.open(name, "rb") as file:
        header, first_row = file.readline(100), file.read(400)
    if header.replace(b" ", b"").strip().isdigit() and _CONTROL.search(first_row):
        vectors = KeyedVectors.load_word2vec_format(name, binary=True, unicode_errors="replace")
    else:
        with utils.open(name, encoding="utf-8-sig", errors="replace") as file:
            vectors = _read_text(file)
    if not np.isfinite(vectors.vectors).all():
        raise ValueError("not all numbers are finite")
    return vectors


def _read_text(lines: Iterable[str]) -> KeyedVectors:
    """gensim's reader fails on blank lines and on words with spaces, which GloVe's files have."""
    rows: dict[str, Any] = {}
    promised = dimensions = 0
    for number, fields in enumerate(map(_FIELD.findall, lines), 1):
        if not dimensions and len(fields) == 2 and "".join(fields).isdecimal():
            promised, dimensions = map(int, fields)
        elif fields:
            dimensions, promised = dimensions or len(fields) - 1, promised - 1
            rows.setdefault(*_row(fields, dimensions, number))
    if promised > 0 or not rows:
        raise ValueError("it ends early")
    vectors = KeyedVectors(dimensions)
    vectors.add_vectors(list(rows), list(rows.values()))
    return vectors


def _row(fields: list[str], dimensions: int, line: int) -> tuple[str, Any]:
    word = fields[:-dimensions]
    if word and not (len(word) > 1 and _NUMBER.fullmatch(word[-1])):
        with contextlib.suppress(ValueError):
            return " ".join(word), np.array(fields[-dimensions:], np.float32)
    numbers = counted(dimensions, "number") if dimensions else "some numbers"
    raise ValueError(f"line {line} is not a word and {numbers}")


def _downloaded(name: str) -> Path:
    """Only the vectors are used: gensim's own loading would run code that comes with them."""
    cached = Path(downloader.BASE_DIR, name, f"{name}.gz")
    if cached.exists():
        return cached
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return Path(downloader.load(name, return_path=True))
    except Exception as error:  # The downloader raises a bare Exception for a wrong checksum.
        raise TweetmoodError(
            f"Cannot download the vectors {name} ({error}). Check the name with "
            "`python -m gensim.downloader --info`, or give a file."
        ) from None
