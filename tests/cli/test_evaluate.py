import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.bundles import WORDS, small_bundle
from tweetmood.errors import InputError
from tweetmood_trainer.cli.evaluate import app

LABELS = ["negative", "neutral", "positive"]
TEXTS = [" ".join(np.random.default_rng(n).choice(WORDS.split()[:30], 6)) for n in range(60)]
ROWS = [(text, LABELS[n % 3]) for n, text in enumerate([*TEXTS, "@nobody", "qqqq zzzz"])]


def write_rows(path, rows):
    lines = [f"{text},{label.title()}\n" for text, label in [("text", "label"), *rows]]
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


@pytest.fixture
def evaluate(tmp_path, capsys):
    small_bundle().save(tmp_path / "model")

    def run(rows, *flags):
        file = write_rows(tmp_path / "test.csv", rows)
        app([file, "--model", str(tmp_path / "model"), *flags], standalone_mode=False)
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in flags else printed

    return run


def test_figures_follow_from_the_labels_that_score_gives(evaluate, run_tweetmood):
    figures = evaluate(ROWS, "--json")
    scored = run_tweetmood("score", "test.csv", "--model", "model").stdout.splitlines()
    results = [json.loads(line) for line in scored]
    right = [result["label"] == label for result, (_, label) in zip(results, ROWS, strict=True)]
    first, second = ([r[model]["label"] for r in results[:60]] for model in ("word2vec", "glove"))
    agreed = np.equal(first, second)
    assert figures["combined"]["accuracy"] == np.mean(right)
    assert figures["glove"]["accuracy"] == np.equal(second, LABELS * 20).sum() / 62
    assert figures["unscored_reasons"] == {"empty": 1, "no_known_words": 1}
    assert figures["agreement"]["rate"] == agreed.mean()
    assert figures["agreement"]["kappa"] == pytest.approx(cohen_kappa_score(first, second))
    assert figures["agreement"]["accuracy_where_differed"] == np.mean(right[:60], where=~agreed)


def test_rows_seen_in_training_are_counted_and_the_rest_measured_alone(evaluate, tmp_path):
    retweets = [(f"RT @a: {text.upper()}!", label) for text, label in ROWS[:20]]
    training = write_rows(tmp_path / "train.csv", retweets)
    figures = evaluate(ROWS, "--trained-on", training, "--json")
    assert figures["overlap"]["rows"] == 20
    assert figures["overlap"]["clean"]["combined"] == evaluate(ROWS[20:], "--json")["combined"]
    assert figures["baseline"]["accuracy"] > figures["overlap"]["clean"]["baseline"]["accuracy"]
    assert "training data has 20 rows of these" in evaluate(ROWS, "--trained-on", training)


def test_a_file_of_which_nothing_can_be_scored_has_no_hits(evaluate):
    rows = [("@a", "negative"), ("@b", "positive")]
    assert evaluate(rows, "--json")["combined"]["accuracy"] == 0
    assert "Of 2 rows, 2 went unscored (empty: 2)." in evaluate(rows)


def test_other_labels_are_named_with_the_flag_that_mends_them(evaluate):
    rows = [("good day", "happy"), ("bad day", "negative")]
    with pytest.raises(InputError, match=r"'Happy' \(1\).*'neutral'.*--label-map"):
        evaluate(rows)
    assert evaluate(rows, "--label-map", "Happy=positive", "--json")["rows"] == 2
