import json
import logging

import pytest

from tweetmood.errors import InputError
from tweetmood_trainer.data.examples import Examples, ReadOptions, read_examples, read_texts

TEXTS = ["love it, truly", "null", "what a sad old day", "the best thing yet"]
LABELS = ["positive", "negative", "negative", "positive"]
PAIRS = list(zip(TEXTS, LABELS, strict=True))


def lines(form, head=""):
    return head + "".join(form.format(t=t, l=l, n=n) + "\n" for n, (t, l) in enumerate(PAIRS))  # noqa: E741


@pytest.fixture
def read(tmp_path):
    def read(files, given=None, **options):
        for name, content in files.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        paths = [tmp_path / name for name in given or list(files)[:1]]
        return read_examples(paths, ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": lines("{t};{l}", "\ufeffMy survey;\n;\nTweet;Label\n")},
        {"a.csv": lines('{n},Acme {n},{l},"{t}"')},
        {"a.csv": lines('"{t}",{l}', "Aussage,Stimmung\n")},
        {"a.csv": lines('"{t}",{l},0.{n}', "text,airline_sentiment,sentiment_confidence\n")},
        {"a.csv": lines('"{t}","{t}",{l}', "selected_text,text,sentiment\n")},
        {"a.txt": lines("{l}\t{t}")},
        {"a.txt": lines("__label__{l} {t}")},
        {"a.txt": lines('"{t}" __label__{l}')},
        {"a.jsonl": lines('{{"Review": "{t}", "Label": "{l}"}}')},
        {"a.jsonl": lines('{{"text": "…", "note_tweet": {{"text": "{t}"}}, "label": "{l}"}}')},
        {"a.json": json.dumps([{"text": t, "label": label} for t, label in PAIRS], indent=2)},
        {"val_text.txt": lines('"{t}" '), "val_labels.txt": lines("{l}"), "test_labels.txt": "1\n"},
        {"a": lines("{t}"), "a.labels": "2\n0\n0\n2\n", "mapping.txt": "0 negative\n2\tpositive"},
        {
            "a_9k.csv": lines('{n},"{t}"', "id,Tweet\n"),
            "a_sentiment_9k.csv": "Sentiment,id\npositive,3\nnegative,2\nnegative,1\npositive,0\n",
        },
    ],
)  # fmt: skip
def test_each_layout_gives_the_same_examples(read, files):
    assert read(files) == Examples(TEXTS, LABELS)


def test_both_parallel_files_may_be_given(read):
    files = {"x_labels.txt": lines("{l}"), "x_text.txt": lines("{t}")}
    assert read(files, given=files) == Examples(TEXTS, LABELS)


def test_parallel_files_of_different_lengths_are_refused(read, tmp_path):
    with pytest.raises(InputError, match=r"4 texts but .* has 2 labels"):
        read({"a.txt": lines("{t}"), "b.txt": "1\n0\n"}, labels_file=tmp_path / "b.txt")


def test_a_blank_text_does_not_shift_the_labels(read):
    examples = read({"a_text.txt": "one\n\nthree\n", "a_labels.txt": "x\ny\nz\n"})
    assert examples == Examples(["one", "three"], ["x", "z"])


def test_one_file_for_each_class(read):
    files = {"happy.txt": "yes, good\nfine, thanks\nso nice\n", "cross.txt": "no\n"}
    assert read(files, given=files).labels == ["happy", "happy", "happy", "cross"]
    with pytest.raises(InputError, match="no labels"):
        read(files)


def test_labels_typed_differently_are_one_class(read):
    rows = ["Happy", "happy ", "HAPPY.", "Happy", "5.0", "5"]
    examples = read({"a.csv": "text,label\n" + "".join(f"hi,{label}\n" for label in rows)})
    assert examples.labels == ["Happy"] * 4 + ["5"] * 2


def test_every_row_left_out_is_accounted_for(read, caplog):
    rows = "review,stars\nawful,1.0\nmeh,3\n ,5\nNA,4.5\nunrated,N/A\nodd,9\n"
    with caplog.at_level(logging.INFO):
        examples = read({"a.csv": rows}, label_map="1,2=bad, 3=, 4-5=good")
    assert examples == Examples(["awful", "NA"], ["bad", "good"])
    for part in ("2 of 6 rows", "1 with no text (first on line 4)", "no label", "'3'", "'9'"):
        assert part in caplog.text


def test_totals_make_no_class(read):
    table = lines('"{t}",{l}', "text,label\n") + "Total:,4\nAverage,0.5\n"
    assert read({"a.csv": table}) == Examples(TEXTS, LABELS)


def test_slips_among_ratings_make_no_class(read):
    rows = "good,5\nbad,1\n" * 3 + "a,about 4\nb,#DIV/0!\nTotal,18\n"
    assert read({"a.csv": "review,stars\n" + rows}).labels == ["5", "1"] * 3


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label,sentiment\nhi,a,b\n", {}, "'label', 'sentiment'.*--label-column"),
        ("id,text\n1,hi\n", {}, "label column.*'id', 'text'"),
        ("text,label\n", {}, "no rows"),
        ("", {}, "no rows"),
        ("text,label\nhi,1\n", {"label_map": "1=a,2"}, "gives '2' no name"),
        ("text,label\nhi,1\n", {"group_column": "user"}, "no column 'user'"),
    ],
)
def test_a_doubtful_file_gets_a_message(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read({"a.csv": content}, **options)


def test_repeated_ids_are_groups(read):
    rows = "".join(f"{n // 3},{['pos', 'neg'][n // 3 % 2]},some words {n}\n" for n in range(300))
    assert read({"a.csv": rows}).groups == [str(n // 3) for n in range(300)]


def test_damage_from_exports_is_undone(tmp_path):
    (tmp_path / "a.txt").write_bytes(
        rb'"it\u2019s ""fine""\u002c ok"' + b"\na<br />b\n\ncaf\xe9\n" + "cafÃ© \\o/\n".encode()
    )
    assert read_texts([tmp_path / "a.txt"]) == ['it’s "fine", ok', "a\nb", "café", "café \\o/"]
