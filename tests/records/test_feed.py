import csv
import gzip
import io
import json
import tracemalloc
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tweetmood.errors import InputError
from tweetmood.records.decoding import decode
from tweetmood.records.feed import read_records, values_to_send
from tweetmood.records.files import FileOptions, Format
from tweetmood.records.limits import MAX_RECORD_BYTES
from tweetmood.records.outcomes import Tweet

ROWS = [["1", 'a café, "so" good; really'], ["2", "NA"], ["3", "two\nlines – here"]]


def table(rows, separator=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return out.getvalue()


CLEAN = table([["id", "text"], *ROWS])


@pytest.fixture
def save(tmp_path):
    def save(content, name="tweets.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def tweets(path, **options):
    blocks = list(read_records(path, FileOptions(**options)))
    values = [value for block in blocks for value in block.values]
    return decode(values, [str(line) for block in blocks for line in block.lines]).tweets


def texts(path, **options):
    return [tweet.text for tweet in tweets(path, **options)]


@pytest.mark.parametrize("name", ["tweets.CSV", "export.txt"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        f"```csv\n{CLEAN}```\n",
        "Tweets,\n,\n" + CLEAN + ",\n\n",
        "# Exported: today, by me\n" + CLEAN,
        "sep=;\n" + table([["id", "text"], *ROWS], ";"),
        table([["ID ", "Tweet Text"], *ROWS], "\t").encode("utf-16"),
        table([["Tweet_ID", "TEXT"], *ROWS], ";", quoting=csv.QUOTE_ALL),
        table([["text", "id", ""], *([text, id, ""] for id, text in ROWS)]),
        table([["id", "text"], ROWS[0], [], ["id", "text"], *ROWS[1:]]),
    ],
    ids=lambda content: ascii(content[:16]),
)
def test_a_table_reads_the_same_however_it_was_saved(save, content, name):
    assert tweets(save(content, name)) == [Tweet(*row) for row in ROWS]


def test_a_workbook_is_read_from_the_sheet_with_the_tweets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (
        ["Survey"],
        [],
        [None, "ID", "Tweet", "Date"],
        [None, 7.0, 100, datetime(2024, 1, 2)],
    ):
        sheet.append(row)
    book.save(tmp_path / "tweets.xlsx")
    assert tweets(tmp_path / "tweets.xlsx") == [Tweet("7", "100", created_at="2024-01-02T00:00:00")]


def test_columns_carry_over_and_a_row_without_id_takes_its_line(save):
    path = save(
        "Entity,Language,created_at,text,id\nAcme,es.,2024-01-02,hola,9.0\n\n,English,,hi,\n"
    )
    assert tweets(path) == [Tweet("9", "hola", "Acme", "es", "2024-01-02"), Tweet("4", "hi")]


@pytest.mark.parametrize(
    "lines",
    [
        ["well, hello", "yes, indeed", '"quoted", she said'],
        ["a\tb", "c\td", '"never closed'],
        ["text, date, whatever", "one\x85line\u2028only", "and\rthis"],
        ["text", "tweet"],
    ],
)
def test_plain_text_stays_one_tweet_a_line(save, lines):
    assert texts(save("\n".join(lines) + "\n\n \n", "tweets.txt")) == lines


def test_a_table_of_one_column_keeps_unquoted_commas(save):
    assert texts(save('Tweet\nwell, hello,\n"a, b"\nplain\n')) == ["well, hello,", "a, b", "plain"]


def test_unquoted_separators_go_back_into_the_text(save):
    assert tweets(save("text,id\nwell, hello,1\n")) == [Tweet("1", "well, hello")]


@pytest.mark.parametrize("last", ["fine", 'closed by chance"', '"proper"'])
def test_a_stray_quote_swallows_no_row(save, last):
    found = tweets(save(f'id,text\n1,"never closed\n2,next\n3,{last}\n'))
    assert [tweet.id for tweet in found] == ["1", "2", "3"]


def test_quotes_that_never_close_are_refused(save):
    with pytest.raises(InputError, match="never close"):
        texts(save("id,text\n" + 'x","y\n' * 50_000))


def test_with_no_header_the_wordiest_column_is_the_text(save):
    rows = [
        ["0", f"Mon Apr 06 22:19:4{n} PDT 2009", f"user{n}", f"my {n} good words"] for n in range(5)
    ]
    assert texts(save(table(rows))) == [row[3] for row in rows]


def test_an_ambiguous_table_names_its_columns(save):
    path = save(
        "id,question,answer\n1,how was it,quite good really\n2,and the food,cold and late\n"
    )
    with pytest.raises(InputError, match=r"'question', 'answer'.*--text-column"):
        texts(path)
    assert texts(path, text_column="ANSWER") == texts(path, text_column="3")
    with pytest.raises(InputError, match=r"no column 'reply'.*'id', 'question'"):
        texts(path, text_column="reply")


def test_pretty_printed_documents_are_one_record_each(save):
    page = json.dumps({"data": [{"text": "a } ]"}, {"text": "b"}]}, indent=2)
    path = save(f"{page}\n\n{json.dumps([{'text': 'c'}], indent=1)}\n", "pages.json")
    assert next(values_to_send([path], FileOptions())) == page.encode()
    assert tweets(path) == [Tweet("1", "a } ]"), Tweet("1", "b"), Tweet("12", "c")]


def test_a_comment_above_json_is_no_tweet(save):
    assert texts(save('// exported\n[\n {"text": "a"}\n]\n', "a.json")) == ["a"]
    assert texts(save("// not json\nhello\n", "a.txt")) == ["// not json", "hello"]


@pytest.mark.parametrize(
    "layout",
    [{}, {"indent": 2}, {"indent": 2, "separators": (",", " : ")}],
)
def test_a_twitter_archive_gives_each_of_its_tweets(save, layout):
    archived = [{"tweet": {"id_str": id, "full_text": text}} for id, text in ROWS]
    script = f"window.YTD.tweets.part0 = {json.dumps(archived, **layout)}"
    for opening in ("[\n  {", "[ {"):
        path = save(script.replace("[\n  {", opening), "tweets.js")
        assert [[tweet.id, tweet.text] for tweet in tweets(path)] == ROWS


def test_a_tweet_that_reads_like_an_assignment_stays_whole(save):
    lines = ["window.size = [huge], love it", "hello"]
    assert texts(save("\n".join(lines), "a.txt")) == lines


def test_a_cut_off_first_line_costs_only_itself(save):
    assert texts(save('{"id": 1,\n{"text": "b"}\nplain\n', "tweets.jsonl")) == ["b", "plain"]


def test_a_json_field_can_be_named(save):
    path = save(
        '{"id": 1, "post": {"body": "hi"}, "x": NaN}\n{"cut\n{"post": {"body": "yo"}}\n', "a"
    )
    assert tweets(path, text_column="post.body") == [Tweet("1", "hi"), Tweet("3", "yo")]


def test_format_and_encoding_can_be_set(save):
    path = save("id,text\n1,привет\n".encode("cp1251"))
    assert texts(path, encoding="cp1251") == ["привет"]
    assert texts(path, encoding="cp1251", format=Format.LINES) == ["id,text", "1,привет"]


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (b"PK\x03\x04 cut short", None, "no whole xlsx"),
        (gzip.compress(b"hello\n" * 99, mtime=0)[:-12], None, "ended before"),
        (b"\xd0\xcf\x11\xe0", None, "old Excel"),
        (b"caf\xe9", "utf-8", "as utf-8"),
        (b"hi", "hex", "no encoding"),
    ],
)
def test_an_unreadable_file_says_why(save, content, encoding, cause):
    with pytest.raises(InputError, match=cause):
        texts(save(content), encoding=encoding)


def test_dates_follow_the_order_that_the_file_shows(save):
    path = save("text,date\na,01/02/2024\nb,13/02/2024\n")
    sent = [json.loads(value)["created_at"][:10] for value in values_to_send([path], FileOptions())]
    assert sent == ["2024-02-01", "2024-02-13"]
    with pytest.raises(InputError, match=r"line 2: '01/02/2024'.*--dates"):
        values_to_send([save("text,date\na,01/02/2024\n")], FileOptions())


def test_an_endless_line_is_not_held_or_sent_cut_short(save):
    line = gzip.compress(b"a" * MAX_RECORD_BYTES, 1) * 8
    path = save(gzip.compress(b"first\n") + line + gzip.compress(b"\nlast\n"), "tweets.gz")
    sent = []
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"16 MiB.*line 2"):
            sent.extend(values_to_send([path], FileOptions()))
        assert tracemalloc.get_traced_memory()[1] < 4 * MAX_RECORD_BYTES
    finally:
        tracemalloc.stop()
    assert sent == [b"first", b"last"]


@settings(derandomize=True, deadline=None, database=None, max_examples=120)
@given(
    st.lists(st.text('ab ,;\t"\né|', max_size=12), min_size=1, max_size=6), st.sampled_from(",;\t")
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, written, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    if separator == "\t":  # Lines that each hold one tab are read as rows, quoted or not.
        written = [text.replace("\t", "") for text in written]
    rows = [["id", "text"], *([str(n), text] for n, text in enumerate(written))]
    path.write_text(table(rows, separator), encoding="utf-8")
    assert texts(path) == [text.strip() for text in written]


@pytest.mark.parametrize(
    ("last_rows", "more"),
    [
        ("Total,9", []),
        ("GRAND TOTAL:,", []),
        ("Total (2 reviews),9\nAverage,4.5", []),
        ("Average,3", ["Average"]),
        ("Total,unrated", ["Total"]),
        ("Total disaster,1", ["Total disaster"]),
        ("Total,1\nfine,4", ["Total", "fine"]),
    ],
)
def test_totals_below_a_table_are_no_tweet(save, last_rows, more):
    assert texts(save(f"text,stars\ngood,4\ngreat,5\n{last_rows}\n")) == ["good", "great", *more]


def test_last_tweet_about_a_firm_named_total_is_kept(save):
    assert texts(save("entity,text\nShell,fine\nTotal,@bob 3 hours\n")) == ["fine", "@bob 3 hours"]
