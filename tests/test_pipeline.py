import json
import pickle
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.bundles import WORDS, small_bundle
from tweetmood.pipeline import Origin, Pipeline
from tweetmood.results.agreement import agreement

LABELS = ('say "no"', "100%", "çà\0et\nlà", "d")


def process(values, bundle=None, track="", **origin):
    values = [json.dumps(v).encode() if isinstance(v, dict | list) else v for v in values]
    places = [f"t:0:{offset}" for offset in range(len(values))]
    pipeline = Pipeline(bundle or small_bundle(), track)
    batch = pipeline.process(values, places, Origin(**origin) if origin else None)
    return batch, [json.loads(result) for result in batch.results]


def random_texts(count):
    seeded = random.Random(0)
    return [" ".join(seeded.choices(WORDS.split(), k=seeded.randint(1, 12))) for _ in range(count)]


def test_results_hold_the_scores_under_any_class_names():
    bundle, texts = small_bundle(LABELS), [*random_texts(200), 'good\n"day" \\ \0 }']
    _, results = process([{"text": text} for text in texts], bundle)
    scores = Pipeline(bundle).score(texts)
    for row, result in enumerate(results):
        assert (result["text"], result["model"]) == (texts[row], bundle.id)
        assert result["label"] == LABELS[scores.combined[row].argmax()]
        assert result["confidence"] == pytest.approx(scores.combined[row].max(), abs=0.00051)
        assert result["agree"] == (result["word2vec"]["label"] == result["glove"]["label"])
        for model in ("word2vec", "glove"):
            expected = dict(zip(LABELS, getattr(scores, model)[row], strict=True))
            assert result[model]["scores"] == pytest.approx(expected, abs=0.00051)
            assert result[model]["label"] == max(expected, key=expected.get)


def test_tallies_and_agreement_match_the_results():
    batch, results = process([text.encode() for text in random_texts(300)])
    pairs = [(result["word2vec"]["label"], result["glove"]["label"]) for result in results]
    expected = Counter(("pair", *pair) for pair in pairs)
    expected.update(("label", result["label"]) for result in results)
    assert batch.totals() == expected
    assert batch.disagreements == [row for row, result in enumerate(results) if not result["agree"]]
    kappa = cohen_kappa_score(*zip(*pairs, strict=True))
    assert agreement(Counter(pairs)).kappa == pytest.approx(kappa)


def test_counts_go_by_the_tweets_own_time_else_by_kafkas():
    dated = {"text": "good", "created_at": "1970-01-01T01:00:30Z"}
    batch, results = process(
        [dated, b"good", None, b'{"cut'],
        track="good",
        keys=[b"k\xff", None, None, None],
        timestamps_ms=[0, 61_000, 125_000, 185_000],
    )
    assert {(minute, counted[0]) for minute, counted in batch.counts} == {
        *((minute, kind) for minute in (3600, 60) for kind in ("label", "pair", "term")),
        (120, "skipped"),
        (180, "dead_letters"),
    }
    assert [(r["source"], r.get("key")) for r in results] == [("t:0:0", "k\\xff"), ("t:0:1", None)]


@pytest.mark.parametrize(
    ("tweet", "reason"),
    [
        ({"text": "@a https://a.example", "lang": "fr"}, "empty"),
        ({"text": "good", "lang": "fr"}, "language"),
        ({"text": "спасибо"}, "no_known_words"),
        *(
            ({"text": "good", "lang": code}, None)
            for code in ("EN-gb", "und", "qht", "zxx", "fr,en")
        ),
    ],
)
def test_a_tweet_that_cannot_be_judged_gets_a_reason_and_no_label(tweet, reason):
    batch, (result,) = process([tweet])
    assert result.get("reason") == reason
    assert (result["label"] is None) == ("glove" not in result) == bool(reason)
    assert (batch.totals() == {("unscored", reason): 1}) == bool(reason)


def test_a_bundle_without_languages_scores_them_all():
    _, (result,) = process([{"text": "good", "lang": "fr"}], replace(small_bundle(), languages=()))
    assert result["label"]


def test_long_texts_score_the_same_when_a_batch_is_cut_into_parts():
    pipeline = Pipeline(small_bundle())
    texts = [f"{text} " * (90_000 // (len(text) + 1)) for text in random_texts(8)]
    alone = [pipeline.score([text]).combined[0] for text in texts]
    np.testing.assert_array_equal(pipeline.score(texts).combined, alone)


def test_a_tweet_that_breaks_the_scorer_is_refused_alone(monkeypatch):
    pipeline = Pipeline(small_bundle())
    encode = pipeline.pair.encode

    def fragile(texts, langs):
        if "poison" in texts:
            raise RuntimeError("a fault in the cleaner")
        return encode(texts, langs)

    monkeypatch.setattr(pipeline.pair, "encode", fragile)
    page = b'[{"id": "1", "text": "good"}, {"id": "2", "text": "poison"}]'
    batch = pipeline.process([b"poison", page, b"bad"], ["a", "b", "c"])
    assert batch.ids == ["1", "c"]
    assert [(refusal.record, refusal.value) for refusal in batch.refusals] == [
        (0, b"poison"),
        (1, b'{"id":"2","text":"poison"}'),
    ]
    assert batch.totals()["dead_letters", "internal_error"] == 2


def test_a_scorer_that_is_broken_for_all_refuses_no_tweet(monkeypatch):
    pipeline = Pipeline(small_bundle())
    monkeypatch.setattr(pipeline.pair, "kernels", None)
    with pytest.raises(TypeError):
        pipeline.process([b"good"], ["a"])


def test_a_pipeline_can_be_handed_to_a_spawned_process():
    pipeline = pickle.loads(pickle.dumps(Pipeline(small_bundle(), "app")))
    (result,) = map(json.loads, pipeline.process([b"good app"], ["1"]).results)
    assert (result["model"], result["terms"]) == (small_bundle().id, ["app"])
