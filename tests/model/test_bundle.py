import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.bundles import random_network, small_bundle
from tweetmood.errors import InputError
from tweetmood.model.bundle import MANIFEST, SHIPPED, bundle_from_files, load_bundle
from tweetmood.pipeline import Pipeline


def test_a_saved_bundle_loads_with_the_same_id_and_scores(tmp_path):
    bundle = small_bundle(("Cross", "Häppy"))
    bundle.save(tmp_path)
    loaded = load_bundle(tmp_path)
    assert loaded.describe() == bundle.describe()
    assert loaded.to_files() == bundle.to_files()
    scores = [Pipeline(each).score(["good day"]).combined for each in (bundle, loaded)]
    np.testing.assert_array_equal(*scores)


def test_saving_replaces_the_old_bundle_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    small_bundle(seed=1).save(tmp_path)
    newer = small_bundle(seed=2)
    newer.save(tmp_path)
    assert load_bundle(tmp_path).id == newer.id != small_bundle(seed=1).id
    assert {file.name for file in tmp_path.iterdir()} == {"notes.txt", *newer.to_files()}


def test_a_save_that_fails_leaves_the_old_bundle_whole(tmp_path):
    older = small_bundle(seed=1)
    older.save(tmp_path)
    (tmp_path / f".partial-{MANIFEST}").mkdir()
    with pytest.raises(IsADirectoryError):
        small_bundle(seed=2).save(tmp_path)
    assert load_bundle(tmp_path).id == older.id


@pytest.mark.parametrize("name", small_bundle().to_files())
def test_a_cut_or_missing_file_is_refused(name):
    files = small_bundle().to_files()
    with pytest.raises(InputError, match="Cannot load"):
        bundle_from_files(files | {name: files[name][:-3]})
    with pytest.raises(InputError, match="missing"):
        bundle_from_files({other: files[other] for other in files if other != name})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade tweetmood"),
        ({"labels": ["a", "b"]}, "does not fit"),
        ({"labels": ["a", "a", "b"]}, "twice"),
        ({"weights": "../weights-0123456789abcdef.safetensors"}, "matching regex"),
    ],
)
def test_an_edited_manifest_is_refused(change, message):
    files = small_bundle().to_files()
    edited = json.dumps(json.loads(files[MANIFEST]) | change).encode()
    with pytest.raises(InputError, match=message):
        bundle_from_files(files | {MANIFEST: edited})


def test_weights_that_the_kernel_could_not_use_are_refused():
    bundle = small_bundle()
    too_few_words = bundle.networks | {"glove": random_network(len(bundle.words) - 1, 3)}
    with pytest.raises(InputError, match="word_vectors does not fit"):
        bundle_from_files(replace(bundle, networks=too_few_words).to_files())
    bundle.networks["glove"].head[0, 0] = np.nan
    with pytest.raises(InputError, match="no weights"):
        bundle_from_files(bundle.to_files())


def test_a_folder_without_a_bundle_is_named(tmp_path):
    with pytest.raises(InputError, match=f"{tmp_path}.*bundle.json"):
        load_bundle(tmp_path)


def test_the_shipped_bundle_is_small():
    assert load_bundle().labels == ("negative", "neutral", "positive")
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 15_000_000


def test_a_bundle_stored_in_format_1_opens_and_scores_as_it_did():
    bundle = load_bundle(Path(__file__).with_name("format-1"))
    scores = Pipeline(bundle).score(["@a looove it :) #GoodDay", "not my worst thing 😡!"])
    assert (bundle.id, bundle.labels) == ("17c1179d", ("Cross", "Happy"))
    assert scores.combined[:, 0] == pytest.approx([0.640, 0.681], abs=0.003)
