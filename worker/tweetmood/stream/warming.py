"""A pipeline that is ready for its first batch.

Compiling leaves a process 60 MB larger for good, so a worker has a child fill numba's cache.
"""

import os
import sys
import threading
from subprocess import DEVNULL, PIPE, Popen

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
        command = [sys.executable, "-P", "-m", __name__]
        with Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL) as child:
            child.wait()
        return _warmed(bundle, track)


def _warmed(bundle: Bundle, track: str) -> Pipeline:
    pipeline = Pipeline(bundle, track)
    pipeline.warm_up()
    framed((), b"", ())
    return pipeline


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Nothing is ever sent: it returns when the parent is gone.
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _warmed(load_bundle(), "")
