"""A teacher and its labels, kept on disk: they take far longer to make than the LSTMs do."""

import hashlib
import logging
import re
import uuid
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from tweetmood.errors import InputError
from tweetmood.model.network import Floats
from tweetmood.model.pair import softmax
from tweetmood.saving import replacing
from tweetmood_trainer.data.examples import Examples
from tweetmood_trainer.teacher.transformer import Transformer, as_read

_LABELLED_AT_ONCE = 4096
_WHOLE_WORD = re.compile(r"[a-z]{3,}")

logger = logging.getLogger(__name__)


class Teacher:
    """`name`, fine-tuned on `examples` when first needed. `folder` must be theirs alone."""

    def __init__(
        self, name: str, examples: Examples, labels: Sequence[str], folder: Path, seed: int
    ) -> None:
        self._name, self._examples, self._labels = name, examples, labels
        self._folder, self._seed = folder, seed
        (folder / "labels").mkdir(parents=True, exist_ok=True)

    def probabilities(self, texts: Sequence[str]) -> Floats:
        keys = [_key(text) for text in texts]
        known = self._stored()
        asked = list(
            {key: t for key, t in zip(keys, texts, strict=True) if key not in known}.items()
        )
        starts = range(0, len(asked), _LABELLED_AT_ONCE)
        for start in track(starts, "The teacher is labelling", console=Console(stderr=True)):
            some_keys, some_texts = zip(*asked[start : start + _LABELLED_AT_ONCE], strict=True)
            logits = self._transformer.predict(some_texts)
            self._store(some_keys, logits)
            known.update(zip(some_keys, logits, strict=True))
        return softmax(np.array([known[key] for key in keys]).reshape(-1, len(self._labels)))

    def words(self) -> list[str]:
        """The words that the teacher knows whole. Its view of each widens the LSTMs' vocabulary."""
        return sorted(filter(_WHOLE_WORD.fullmatch, self._transformer.whole_words()))

    @cached_property
    def _transformer(self) -> Transformer:
        tuned, checkpoint = self._folder / "model", self._folder / "checkpoint.pt"
        if tuned.exists():
            return Transformer(tuned, len(self._labels))
        try:
            transformer = Transformer(self._name, len(self._labels))
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load the teacher {self._name!r} ({str(error).splitlines()[0]}). "
                "Give --teacher a folder, or a model's name on huggingface.co."
            ) from None
        targets = np.array([self._labels.index(label) for label in self._examples.labels])
        transformer.fine_tune(self._examples.texts, targets, checkpoint, self._seed)
        with replacing(tuned) as partial:
            transformer.save(partial)
        checkpoint.unlink(missing_ok=True)
        return transformer

    def _stored(self) -> dict[int, Floats]:
        known: dict[int, Floats] = {}
        for file in sorted((self._folder / "labels").glob("[!.]*.npz")):  # No partial ones.
            with np.load(file) as stored:
                known.update(zip(stored["keys"].tolist(), stored["logits"], strict=True))
        return known

    def _store(self, keys: Sequence[int], logits: Floats) -> None:
        with replacing(self._folder / "labels" / f"{uuid.uuid4().hex}.npz") as partial:
            np.savez(partial, keys=np.array(keys, np.uint64), logits=logits)


def _key(text: str) -> int:
    read = as_read(text).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(read, digest_size=8).digest())
