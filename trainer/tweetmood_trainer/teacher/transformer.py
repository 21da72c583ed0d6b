"""Fine-tune a public transformer on labelled texts, and ask it about others."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from tweetmood.saving import replacing

MAX_TOKENS = 96
BATCH_SIZE = 32
LEARNING_RATE = 4e-5
WARM_UP_SHARE = 0.06
FROZEN_SHARE = 0.25  # The lowest layers hardly move in one epoch, and freezing them saves a sixth.
STEPS_PER_CHECKPOINT = 250

_MENTION = re.compile(r"(?<!\w)@\w+")
_LINK = re.compile(r"https?://\S+")


def as_read(text: str) -> str:
    """The text as the teacher reads it: case and punctuation kept, names and links masked."""
    return " ".join(_MENTION.sub("@user", _LINK.sub("http", html.unescape(text))).split())


class Transformer:
    """A sequence classifier from a hub name or a folder."""

    def __init__(self, source: str | Path, classes: int) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            source, num_labels=classes, ignore_mismatched_sizes=True
        )
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device(
            "cpu"
        )
        self._model.to(self._device)

    def fine_tune(
        self, texts: Sequence[str], targets: NDArray[np.int64], checkpoint: Path, seed: int
    ) -> None:
        """Train for one epoch, going on from `checkpoint` if an earlier run left one."""
        torch.manual_seed(seed)
        encoded = self._encode(texts)
        batches = list(_shuffled_batches(encoded, np.random.default_rng(seed)))
        optimizer = torch.optim.AdamW(self._unfrozen(), weight_decay=0.01, fused=True)
        done = self._resume(checkpoint, optimizer)
        self._model.train()
        steps = range(done, len(batches))
        for step in track(steps, "Fine-tuning the teacher", console=Console(stderr=True)):
            optimizer.param_groups[0]["lr"] = _rate((step + 1) / (len(batches) + 1))
            rows = batches[step]
            wanted = torch.from_numpy(targets[rows]).to(self._device)
            loss = torch.nn.functional.cross_entropy(self._logits(encoded, rows), wanted)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if (step + 1) % STEPS_PER_CHECKPOINT == 0:
                state = (step + 1, self._model.state_dict(), optimizer.state_dict())
                with replacing(checkpoint) as partial:
                    torch.save(state, partial)

    def predict(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of logits for each text."""
        self._model.eval()
        if self._has_bfloat16():
            self._model.to(torch.bfloat16)
        encoded = self._encode(texts)
        by_length = np.argsort([len(ids) for ids in encoded])
        logits = np.empty((len(texts), self._model.config.num_labels), np.float32)
        with torch.inference_mode():
            for start in range(0, len(texts), BATCH_SIZE):
                rows = by_length[start : start + BATCH_SIZE]
                logits[rows] = self._logits(encoded, rows).cpu().numpy()
        return logits

    def whole_words(self) -> set[str]:
        """The tokens that the tokenizer makes of a word after a space."""
        tokens = self._tokenizer.get_vocab()
        spelled = {self._tokenizer.convert_tokens_to_string([token]).strip() for token in tokens}
        return {word for word in spelled if len(self._tokenizer.tokenize(f" {word}")) == 1}

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        read = [as_read(text) for text in texts]
        return list(self._tokenizer(read, truncation=True, max_length=MAX_TOKENS)["input_ids"])

    def _logits(self, encoded: list[list[int]], rows: NDArray[np.intp]) -> Any:
        batch = self._tokenizer.pad({"input_ids": [encoded[i] for i in rows]}, return_tensors="pt")
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._has_bfloat16()):
            return self._model(**batch.to(self._device)).logits.float()

    def _has_bfloat16(self) -> bool:
        if self._device.type == "cpu":
            return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return bool(self._device.type == "cuda" and torch.cuda.is_bf16_supported())

    def _unfrozen(self) -> list[torch.nn.Parameter]:
        frozen_layers = int(self._model.config.num_hidden_layers * FROZEN_SHARE)
        for name, weights in self._model.named_parameters():
            layer = re.search(r"\.layers?\.(\d+)\.", name)
            if "embeddings" in name or (layer and int(layer[1]) < frozen_layers):
                weights.requires_grad_(False)
        return [weights for weights in self._model.parameters() if weights.requires_grad]

    def _resume(self, checkpoint: Path, optimizer: torch.optim.Optimizer) -> int:
        if not checkpoint.exists():
            return 0
        step, weights, moments = torch.load(checkpoint, weights_only=True)
        self._model.load_state_dict(weights)
        optimizer.load_state_dict(moments)
        return int(step)


def _rate(progress: float) -> float:
    return LEARNING_RATE * min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))


def _shuffled_batches(
    encoded: list[list[int]], random: np.random.Generator
) -> Iterator[NDArray[np.intp]]:
    """Batches of about one length, so that little is padding, in random order."""
    jittered = np.array([len(ids) for ids in encoded]) + random.uniform(0, 3, len(encoded))
    by_length = np.argsort(jittered)
    for start in random.permutation(range(0, len(encoded), BATCH_SIZE)):
        yield by_length[start : start + BATCH_SIZE]
