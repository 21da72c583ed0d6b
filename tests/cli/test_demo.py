import contextlib
import itertools
import json
import os
import pty
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.waiting import wait_until
from tweetmood.local.demo import SAMPLE
from tweetmood.local.worker_process import environment_with

DEMO = [sys.executable, "-m", "tweetmood", "demo"]


def descendants(parent):
    listed = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = [line.split() for line in listed.splitlines()]
    children = [int(pid) for pid, of, state in rows if int(of) == parent and state[0] != "Z"]
    return children + [pid for child in children for pid in descendants(child)]


def are_gone(pids):
    asked = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
    states = subprocess.run(asked, capture_output=True, text=True).stdout.split()
    return all(state.startswith("Z") for state in states)


@pytest.fixture
def start_demo(tmp_path):
    with contextlib.ExitStack() as stack:
        temporary = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(*arguments, settings=None, **streams):
            variables = environment_with(settings or {}) | {"TMPDIR": temporary, "TERM": "xterm"}
            demo = subprocess.Popen([*DEMO, *arguments], env=variables, cwd=tmp_path, **streams)
            stack.enter_context(demo)
            stack.callback(demo.kill)
            return demo, temporary

        yield start


def test_sample_is_shown_then_keep_serves_others_until_ctrl_c(start_demo, run_tweetmood):
    # Settings that are meant for the user's real servers.
    own = {"redis_password": "secret", "redis_url": "redis://127.0.0.1:1", "topic": "mine"}
    demo, temporary = start_demo("--keep", settings=own, stdout=subprocess.PIPE, text=True)
    lines = []
    while not lines or "export TWEETMOOD" not in lines[-1]:
        lines.append(demo.stdout.readline())
        assert lines[-1], "The demo ended."
    shown = [line for line in lines if line.startswith(("word2vec ", "unscored "))]
    assert len(shown) == len(SAMPLE.read_text().splitlines()) > 200
    agreed, differed = (sum(f" {sign} glove " in line for line in shown) for sign in "=≠")
    assert f"Agreement: {agreed} of {agreed + differed} tweets" in "".join(lines)

    exported = own | {k.lower(): v for k, v in re.findall(r"TWEETMOOD_(\w+)=(\S+)", lines[-1])}
    assert run_tweetmood("produce", "-", settings=exported, stdin="one more\n").returncode == 0
    assert any(line.endswith("  one more\n") for line in demo.stdout)
    last = run_tweetmood("tail", "-n", 1, "--json", settings=exported).stdout
    assert json.loads(last)["text"] == "one more"

    children = descendants(demo.pid)
    demo.send_signal(signal.SIGINT)
    assert demo.wait(60) == 0
    assert are_gone(children)
    assert not any(temporary.iterdir())


@pytest.mark.slow
def test_keep_instructions_work_for_the_user_of_a_secured_kafka(start_demo, tmp_path):
    own = {"kafka_security_protocol": "SASL_SSL", "kafka_username": "ada"}
    (tmp_path / ".env").write_text("TWEETMOOD_KAFKA_PASSWORD=secret\n")
    (tmp_path / "one.txt").write_text("a good day\n")
    demo, _ = start_demo("one.txt", "--keep", settings=own, stdout=subprocess.PIPE, text=True)
    shown = "".join(itertools.takewhile(lambda line: "tweetmood tail" not in line, demo.stdout))
    script = shown.partition("In another terminal:")[2]
    variables = environment_with(own) | {"TMPDIR": tmp_path}
    ran = subprocess.run(["sh", "-ec", script], env=variables, cwd=tmp_path, stderr=subprocess.PIPE)
    assert b"Sent 1 record" in ran.stderr


def test_file_larger_than_the_broker_holds_is_scored_whole(run_tweetmood, tmp_path):
    record = json.dumps({"text": "a good day", "padding": "x" * 100_000})
    (tmp_path / "large.jsonl").write_text(f"{record}\n" * 120 + '{"text": "cut short\n')
    done = run_tweetmood("demo", "large.jsonl", "--track", "day")
    assert done.returncode == 0
    assert re.search(r"^day: .*120 ", done.stdout, re.M)
    assert "120 scored, 1 dead letter (invalid_json 1)" in done.stdout


def test_closed_terminal_leaves_nothing_and_tweets_stay_text(start_demo, tmp_path):
    (tmp_path / "tweets.txt").write_text("[blink]good[/blink] \x1b]0;title\x07 day\n" * 1000)
    terminal, theirs = pty.openpty()
    demo, temporary = start_demo("tweets.txt", "--rate=5", stdout=theirs, stderr=theirs)
    os.close(theirs)
    seen = b""
    while b"kappa" not in seen or b"[blink]good" not in seen:
        seen += os.read(terminal, 65536)
    assert b"\x1b]" not in seen

    children = descendants(demo.pid)
    os.close(terminal)
    demo.send_signal(signal.SIGHUP)
    demo.wait(60)
    assert are_gone(children)
    assert not any(temporary.iterdir())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_signal_while_starting_leaves_no_process(start_demo, number):
    demo, _ = start_demo("--keep", stdout=subprocess.DEVNULL)
    # Redis, the worker, and the shell that watches over each.
    children = wait_until(lambda: len(found := descendants(demo.pid)) >= 4 and found, "the servers")
    demo.send_signal(number)
    wait_until(lambda: are_gone([demo.pid, *children]), "them to end")


@pytest.mark.parametrize("arguments", [["absent.txt"], ["--model", "absent"]])
def test_wrong_input_is_named(run_tweetmood, arguments):
    done = run_tweetmood("demo", *arguments)
    assert done.returncode == 2
    assert "absent" in done.stderr
    assert "Traceback" not in done.stderr
