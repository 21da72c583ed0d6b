"""Names for stored work, so that only a run with the same inputs goes on from it."""

import hashlib
from collections.abc import Iterable


def fingerprint(parts: Iterable[object]) -> str:
    """Each part's repr must show all of it. An array's does not: give its bytes."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(ascii(part).encode() + b"\n")
    return digest.hexdigest()[:12]
