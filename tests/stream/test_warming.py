import os
import subprocess
import sys

SCRIPT = """
import logging
from numba.core import event
from tests.bundles import small_bundle
from tweetmood.model.bundle import bundle_from_files
from tweetmood.stream.warming import warm_pipeline

logging.basicConfig(level=logging.INFO)
pipeline = warm_pipeline(bundle_from_files(small_bundle().to_files()), "")
with event.install_recorder("numba:compile") as later:
    pipeline.process([b"good", b'{"text": "bad", "more": "%b"}' % (b"[" * 2000)], ["1", "2"])
print(len(later.buffer), len(pipeline.pair.kernels[0]._run.stats.cache_misses))
"""


def test_a_first_start_says_that_it_compiles_and_leaves_that_to_a_child(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stderr.count("Compiling for this processor") == 1
    assert done.stdout.split() == ["0", "0"]


def test_the_child_stops_compiling_when_its_parent_is_gone(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tweetmood.stream.warming"]
    child = subprocess.run(command, env=environment, input=b"", capture_output=True, check=False)
    assert (child.returncode, child.stderr) == (1, b"")
    assert not list(tmp_path.rglob("*run*.nbc"))
