"""A pipeline that is ready for its first batch.

Compiling leaves a process 60 MB larger for good, so a worker has a child fill numba's cache.
"""

import subprocess
import sys

from tweetmood.compiling import NotCachedError, cached_only
from tweetmood.model.bundle import Bundle, load_bundle
from tweetmood.pipeline import Pipeline
from tweetmood.store.framing import framed


def warm_pipeline(bundle: Bundle, track: str) -> Pipeline:
    try:
        with cached_only():
            return _warmed(bundle, track)
    except NotCachedError:
        # Whatever the child fails to compile is compiled here, and a fault is reported from here.
        subprocess.run([sys.executable, "-P", "-m", __name__], capture_output=True, check=False)
        return _warmed(bundle, track)


def _warmed(bundle: Bundle, track: str) -> Pipeline:
    pipeline = Pipeline(bundle, track)
    pipeline.warm_up()
    framed((), b"", ())
    return pipeline


if __name__ == "__main__":
    _warmed(load_bundle(), "")
