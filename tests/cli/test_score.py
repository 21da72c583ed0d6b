import json
import resource
import signal
import subprocess
import sys

import pytest

from tests.bundles import small_bundle
from tweetmood.local.worker_process import environment_with
from tweetmood.offline import RECORDS_BEFORE_PROCESSES


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    small_bundle().save(folder)
    return folder


def printed(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_every_line_is_answered_in_order(run_tweetmood, model, tmp_path):
    page = b'[{"id":"a","text":"good"},{"id":"b"},{"limit":{}},{"id":"c","text":"bad"},7]'
    lines = [b"good \xc2\x85\xe2\x80\xa8\x1b[2J", b"", b"caf\xe9", page, b'{"text":"cut', b"bad"]
    (tmp_path / "tweets.txt").write_bytes(b"\n".join(lines))
    done = run_tweetmood("score", "tweets.txt", "--model", model)
    assert [line.get("id", line) for line in printed(done)] == [
        "1",
        {"skipped": "keep_alive", "line": 2},
        {"error": "invalid_utf8", "line": 3},
        "a",
        {"error": "no_text", "line": 4},
        {"skipped": "limit", "line": 4},
        "c",
        {"error": "no_text", "line": 4},
        {"error": "invalid_json", "line": 5},
        "6",
    ]
    assert printed(done)[0]["text"] == lines[0].decode()
    assert "Scored 4 tweets" in done.stderr
    assert "--encoding" in done.stderr


def test_a_text_is_scored_as_typed(run_tweetmood, model):
    (result,) = printed(run_tweetmood("score", "--text", '"good"', "--model", model))
    assert (result["id"], result["text"]) == ("1", '"good"')
    assert result["label"] in small_bundle().labels


def test_a_missing_file_is_an_input_error(run_tweetmood, model):
    done = run_tweetmood("score", "absent.csv", "--model", model)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Cannot read absent.csv" in done.stderr


def test_more_processes_give_the_same_results(run_tweetmood, model, tmp_path):
    words = ["good day", "bad news", "so sad"]
    count = 2 * RECORDS_BEFORE_PROCESSES
    (tmp_path / "many.txt").write_text("".join(f"{words[n % 3]} {n:60}\n" for n in range(count)))
    one, three = (
        [
            (result["id"], result["word2vec"])
            for result in printed(run_tweetmood("score", "many.txt", "--model", model, *flags))
        ]
        for flags in (["--processes", 1], ["--processes", 3])
    )
    assert one == three
    assert [id for id, _ in three] == [str(line) for line in range(1, count + 1)]


def test_a_reader_that_leaves_early_ends_it_quietly(model, tmp_path):
    (tmp_path / "many.txt").write_text(f"{'good day':60}\n" * 4 * RECORDS_BEFORE_PROCESSES)
    arguments = ["score", tmp_path / "many.txt", "--model", model, "--processes", "2"]
    command = [sys.executable, "-m", "tweetmood", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment_with({}), **pipes) as score:
        for _ in range(2 * RECORDS_BEFORE_PROCESSES):
            assert score.stdout.readline()
        score.stdout.close()
        assert b"Error" not in score.stderr.read()  # It returns once every process has ended.


def test_ctrl_c_ends_it_while_its_reader_has_paused(model, tmp_path):
    (tmp_path / "many.txt").write_text(f"{'good day':60}\n" * 8 * RECORDS_BEFORE_PROCESSES)
    arguments = ["score", tmp_path / "many.txt", "--model", model, "--processes", "2"]
    with subprocess.Popen(
        [sys.executable, "-m", "tweetmood", *arguments], env=environment_with({}),
        stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell may ignore it.
    ) as score:  # fmt: skip
        for _ in range(2 * RECORDS_BEFORE_PROCESSES):
            assert score.stdout.readline()
        score.send_signal(signal.SIGINT)
        assert score.wait(60) == 130
        assert b"Traceback" not in score.stderr.read()


def test_a_disk_that_fills_is_named_and_leaves_no_gap(model, tmp_path):
    count, most = 4 * RECORDS_BEFORE_PROCESSES, 3 * RECORDS_BEFORE_PROCESSES * 300
    (tmp_path / "many.txt").write_text(f"{'good day':60}\n" * count)
    arguments = ["score", tmp_path / "many.txt", "--model", model, "--processes", "3"]
    with (tmp_path / "out.jsonl").open("wb") as out:
        score = subprocess.run(
            [sys.executable, "-m", "tweetmood", *arguments], env=environment_with({}), text=True,
            stdout=out, stderr=subprocess.PIPE, timeout=300,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
        )  # fmt: skip
    assert score.returncode == 1
    assert "File too large" in score.stderr
    assert "Traceback" not in score.stderr
    ids = [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().split("\n")[:-1]]
    assert len(ids) > 2 * RECORDS_BEFORE_PROCESSES
    assert ids == [str(line) for line in range(1, len(ids) + 1)]


@pytest.mark.parametrize(
    ("opening", "lines_before"),
    [("id,text\n", 0), ("", RECORDS_BEFORE_PROCESSES)],
    ids=["table", "lines, after a backlog"],
)
def test_a_pipe_is_answered_while_it_stays_open(model, opening, lines_before):
    command = [sys.executable, "-m", "tweetmood", "score", "--model", model, "--processes", "2"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment_with({}), **pipes) as score:
        print(opening + "a\n" * lines_before, end="", file=score.stdin, flush=True)
        for _ in range(lines_before):
            score.stdout.readline()
        for word in ("good", "bad"):
            print(f"7,{word}", file=score.stdin, flush=True)
            assert json.loads(score.stdout.readline())["text"] == (word if opening else f"7,{word}")
    assert score.returncode == 0


def test_no_control_character_reaches_the_terminal(run_tweetmood, model):
    text = "good \x1b\x7f\x9b\u2028\u202e\u2066"
    done = run_tweetmood("score", "--text", text, "--model", model)
    assert done.stdout.strip().isprintable()
    assert printed(done)[0]["text"] == text
