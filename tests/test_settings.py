import re

import pytest

from tests.deploy.paths import ROOT
from tweetmood.errors import InputError
from tweetmood.settings import Settings, load_settings

DOCUMENTED = dict(
    re.findall(r"^\| `(\w+)` \| `?([^`|]*?)`? ?\|", (ROOT / "docs/settings.md").read_text(), re.M)
)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_manual_lists_every_setting_with_its_default(tmp_path):
    own = {name: value for name, value in DOCUMENTED.items() if name.startswith("TWEETMOOD_")}
    assert set(own) == {f"TWEETMOOD_{name.upper()}" for name in Settings.model_fields}
    defaults = load_settings()
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in own.items()))
    assert load_settings() == defaults
    blank = {name.removeprefix("TWEETMOOD_").lower() for name, value in own.items() if not value}
    assert blank == {name for name, value in defaults if not value}


def test_manual_lists_every_variable_of_compose():
    used = re.findall(r"\$\{(\w+):-(\w*)\}", (ROOT / "docker-compose.yml").read_text())
    own = {name: default for name, default in used if not name.startswith("TWEETMOOD_")}
    assert own == {name: v for name, v in DOCUMENTED.items() if not name.startswith("TWEETMOOD_")}


def test_flag_beats_variable_beats_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(
        "TWEETMOOD_TOPIC=file\nTWEETMOOD_GROUP=file\nTWEETMOOD_TRACK=file"
    )
    monkeypatch.setenv("TWEETMOOD_TOPIC", "variable")
    monkeypatch.setenv("TWEETMOOD_GROUP", "variable")
    settings = load_settings(topic="flag")
    assert (settings.topic, settings.group, settings.track) == ("flag", "variable", "file")


def test_wrong_value_names_its_setting():
    with pytest.raises(InputError, match="TWEETMOOD_MAX_BYTES"):
        load_settings(max_bytes="plenty")


def test_file_in_another_encoding_is_named(tmp_path):
    (tmp_path / ".env").write_text("TWEETMOOD_TOPIC=news", encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load_settings()


def test_topic_name_that_kafka_would_refuse_is_explained():
    with pytest.raises(InputError, match=r"TWEETMOOD_TOPIC.*letters, digits"):
        load_settings(topic="my tweets")


def test_misspelt_names_are_pointed_out_once_without_their_values(tmp_path, monkeypatch, caplog):
    lines = "TWEETMOOD_REDIS_ULR=s3", "TWEETMOOD_KAFKA_PASSWORDs3", "TWEETMOOD_REDIS_PASSWORD:s3=x"
    (tmp_path / ".env").write_text("\n".join(lines))
    monkeypatch.setenv("TWEETMOOD_TOPCI", "s3")
    monkeypatch.setenv("TWEETMOD_GROUP", "s3")
    assert load_settings().topic == load_settings().topic == "tweets"
    assert sorted(caplog.messages) == [
        "Ignoring TWEETMOD_GROUP. Did you mean TWEETMOOD_GROUP?",
        "Ignoring TWEETMOOD_REDIS_ULR. Did you mean TWEETMOOD_REDIS_URL?",
        "Ignoring TWEETMOOD_TOPCI. Did you mean TWEETMOOD_TOPIC?",
    ]


def test_variables_of_kubernetes_and_compose_pass_in_silence(monkeypatch, caplog):
    services = "", "_WORKER", "_REDIS", "_KAFKA", "_METRICS"
    links = "SERVICE_HOST", "SERVICE_PORT", "SERVICE_PORT_HTTP", "PORT", "PORT_6066_TCP"
    injected = [f"TWEETMOOD{service}_{link}" for service in services for link in links]
    for name in [*injected, *DOCUMENTED, "TWEET_TOPIC"]:
        monkeypatch.setenv(name, DOCUMENTED.get(name, "1"))
    load_settings()
    assert not caplog.messages
