"""Files that are replaced whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path to write a file or a folder to. It becomes `path` if the block succeeds."""
    partial = path.with_name(f".partial-{path.name}")  # numpy and gensim go by the suffix.
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.is_file():
            partial.unlink()
