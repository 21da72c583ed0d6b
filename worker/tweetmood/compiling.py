"""numba, set up once for every compiled function: no GIL, a cache on disk, and a notice."""

import functools
import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import cgutils, event

Function = TypeVar("Function", bound=Callable[..., Any])

_WITHOUT_CACHE = "at every start until NUMBA_CACHE_DIR names a folder that can be written to"

logger = logging.getLogger(__name__)


def compiled(function: Function, variant: str = "", nogil: bool = True) -> Function:
    """Compile a function that Python calls. `variant` tells apart the closures of one function."""
    # numba notices changes to the function's own file alone, not to what it takes from beside it.
    checksum = _checksum(Path(function.__code__.co_filename).parent)
    function.__qualname__ = f"{function.__name__}{variant.replace('-', '_')}_{checksum:08x}"
    try:
        return cast(Function, numba.njit(function, nogil=nogil, cache=True, error_model="numpy"))
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written to.
        _NOTICE.has_cache = False
        return cast(Function, numba.njit(function, nogil=nogil, error_model="numpy"))


def brief(function: Function) -> Function:
    """As `compiled`, for a call on each record: handing over the GIL would cost more than it."""
    return compiled(function, nogil=False)


def inner(function: Function) -> Function:
    """Compile a function that only compiled code calls, and that allocates nothing.

    Without numba's runtime, passing it an array costs no reference counting.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(function, _nrt=False, error_model="numpy", **options))


def arguments(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """An intrinsic's arguments, with tuples as lists and arrays opened to their fields."""

    def opened(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return list(map(opened, kind, cgutils.unpack_tuple(builder, value)))
        is_array = isinstance(kind, types.Array)
        return context.make_array(kind)(context, builder, value) if is_array else value

    return list(map(opened, signature.args, values))


@functools.cache
def _checksum(package: Path) -> int:
    return zlib.crc32(b"".join(file.read_bytes() for file in sorted(package.glob("*.py"))))


class NotCachedError(BaseException):
    """Not an `Exception`, which the pipeline would blame on a tweet."""


@contextmanager
def cached_only() -> Iterator[None]:
    """Raise `NotCachedError` instead of compiling, unless there is no cache to be filled."""
    _NOTICE.refuses = _NOTICE.has_cache
    try:
        yield
    finally:
        _NOTICE.refuses = False


class _Notice(event.Listener):  # type: ignore[misc]
    given = refuses = False
    has_cache = True

    def on_start(self, _: object) -> None:
        if not self.given:
            self.given = True
            often = "the first time only" if self.has_cache else _WITHOUT_CACHE
            logger.info("Compiling for this processor. It takes some seconds, %s.", often)
        if self.refuses:
            raise NotCachedError

    def on_end(self, _: object) -> None:
        pass


_NOTICE = _Notice()
event.register("numba:compile", _NOTICE)
