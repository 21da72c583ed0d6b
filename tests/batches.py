"""Batches with chosen labels, and a feed that stores them one after another."""

import json
import time
from collections import Counter

from tweetmood.records.outcomes import Refusal, Skip
from tweetmood.results.batch import ResultBatch
from tweetmood.store.connection import connect
from tweetmood.store.marks import Mark
from tweetmood.store.writer import Place, Span, Writer

LABELS = ("negative", "neutral", "positive")


def result(id, text="good", word2vec="positive", glove=None, **extra):
    glove = glove or word2vec

    def verdict(label):
        return {"label": label, "scores": {each: 0.8 if each == label else 0.1 for each in LABELS}}

    return {
        "id": str(id), "text": text, "label": word2vec, "confidence": 0.8,
        "agree": word2vec == glove, "word2vec": verdict(word2vec), "glove": verdict(glove),
        "model": "3f9c2a71", "scored_at": "2027-01-02T10:15:00.123Z", **extra,
    }  # fmt: skip


def unscored(id, text="@someone"):
    return {"id": str(id), "text": text, "label": None, "reason": "empty", "model": "3f9c2a71",
            "scored_at": "2027-01-02T10:15:00.123Z"}  # fmt: skip


def batch_of(results=(), refused=(), skipped=0, at=None, labels=LABELS):
    """`refused` holds (reason, value) pairs, and `at` is the tweets' Unix time."""
    counted = [("skipped", "delete")] * skipped + [("dead_letters", why) for why, _ in refused]
    for each in results:
        if each["label"] is None:
            counted.append(("unscored", each["reason"]))
        else:
            counted.append(("label", each["label"]))
            counted.append(("pair", each["word2vec"]["label"], each["glove"]["label"]))
            counted.extend(("term", term, each["label"]) for term in each.get("terms", ()))
    minute = int(time.time() if at is None else at) // 60 * 60
    return ResultBatch(
        model="3f9c2a71",
        labels=labels,
        ids=[each["id"] for each in results],
        lines="".join(json.dumps(each, ensure_ascii=False) + "\n" for each in results).encode(),
        records=list(range(len(results))),
        disagreements=[i for i, each in enumerate(results) if each.get("agree") is False],
        skips=[Skip(0, "delete")] * skipped,
        refusals=[Refusal(i, why, value) for i, (why, value) in enumerate(refused)],
        counts=Counter((minute, each) for each in counted),
        tokens=0,
        unknown_tokens=0,
        stage_seconds={},
    )


class Feed:
    """Stands where the worker does, on partition 0."""

    def __init__(self, settings, **changes):
        self.settings = settings.model_copy(update=changes)
        self.store = connect(self.settings)
        self.writer = Writer(self.store, self.settings)
        self.writer.marks.move(0, None, Mark(0, "uuid"))
        with self.store.calling() as self.redis:
            self.key = self.store.key

    def prepare(self, *arguments, **keywords):
        mark = self.writer.marks.read()[0]
        return self.writer.prepare(
            batch_of(*arguments, **keywords),
            {0: Span(mark, mark.offset + 1000)},
            lambda record: Place(0, mark.offset + record, b"key" if record % 2 else None),
        )

    def add(self, *arguments, **keywords):
        outcome = self.writer.write(self.prepare(*arguments, **keywords))
        assert outcome.stored
        return outcome

    def stream(self, name="results"):
        return [json.loads(fields[b"json"]) for _, fields in self.redis.xrange(self.key(name))]

    def look_up(self):
        stored = self.redis.hgetall(self.key("by-id"))
        return {id.decode(): json.loads(value) for id, value in stored.items()}

    def numbers(self, name="totals"):
        return {k.decode(): float(v) for k, v in self.redis.hgetall(self.key(name)).items()}

    def everything(self):
        return {key: self.redis.dump(key) for key in self.redis.keys(self.key("*"))}

    def close(self):
        self.writer.close()
        self.store.close()
