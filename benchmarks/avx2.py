"""`python -m benchmarks.avx2 MODULE ARGUMENT...` runs a module as if AVX2 were the newest set.

numba is told so by its own variables. ONNX Runtime has no such setting, and asks the processor
when it is imported. Linux lets a thread have its own CPUID instructions trap, so for that import
we answer them, with the newer features left out.
"""

import contextlib
import ctypes
import importlib
import os
import runpy
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding, ir
from numba.extending import intrinsic

from tweetmood.model.instructions import available_forms
from tweetmood.model.vectors import I32

ENVIRONMENT = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": "+avx2"}

# By leaf and subleaf, the bits of EAX to EDX that announce AVX-512, AMX, AVX-VNNI or AVX10.
_HIDDEN = {(7, 0): (0, 0xDC23_0000, 0x0000_5842, 0x03C0_010C), (7, 1): (~0, ~0, ~0, ~0)}
_ARCH_PRCTL, _ARCH_SET_CPUID, _SA_SIGINFO = 158, 0x1012, 4
_RBX, _RDX, _RAX, _RCX, _RIP = 16, 17, 18, 19, 21  # In 64-bit words from a ucontext_t's start.
_CPUID = b"\x0f\xa2"

_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_uint64))


class _Action(ctypes.Structure):
    _fields_ = (
        ("handler", _Handler),
        ("mask", ctypes.c_uint64 * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


def obstacle() -> str | None:
    """Why this machine cannot stand in for one with AVX2 alone."""
    if "avx2" not in available_forms()[1:]:
        return "this processor has nothing beyond AVX2 to hide"
    if sys.platform != "linux" or "cpuid_fault" not in Path("/proc/cpuinfo").read_text():
        return "this system cannot hide a processor's features from ONNX Runtime"
    return None


def is_imposed() -> bool:
    return ENVIRONMENT.items() <= os.environ.items()


@intrinsic
def _instruction(typing: Any, leaf: Any, subleaf: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.LiteralStructType([I32] * 4), [I32] * 2)
        answer = builder.asm(kind, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", values, True)
        registers = [builder.extract_value(answer, number) for number in range(4)]
        return context.make_tuple(builder, signature.return_type, registers)

    return numba.types.UniTuple(numba.uint32, 4)(numba.uint32, numba.uint32), emit


@contextlib.contextmanager
def _newer_features_hidden() -> Iterator[None]:
    libc = ctypes.CDLL(None)
    binding.initialize_native_asmparser()
    cpuid = numba.njit("UniTuple(u4, 4)(u4, u4)")(lambda leaf, sub: _instruction(leaf, sub))

    def trap(is_on: bool) -> None:
        if libc.syscall(_ARCH_PRCTL, _ARCH_SET_CPUID, int(not is_on)):
            sys.exit("This system does not let CPUID trap.")

    def answer(_number: int, _details: int, context: Any) -> None:
        if ctypes.string_at(context[_RIP], len(_CPUID)) != _CPUID:
            os.abort()  # A real fault.
        asked = context[_RAX] & 0xFFFF_FFFF, context[_RCX] & 0xFFFF_FFFF
        trap(False)
        answers = zip(cpuid(*asked), _HIDDEN.get(asked, (0,) * 4), strict=True)
        trap(True)
        for register, (value, hidden) in zip((_RAX, _RBX, _RCX, _RDX), answers, strict=True):
            context[register] = value & ~hidden
        context[_RIP] += len(_CPUID)

    action, before = _Action(_Handler(answer), flags=_SA_SIGINFO), _Action()
    libc.sigaction(signal.SIGSEGV, ctypes.byref(action), ctypes.byref(before))
    trap(True)
    yield
    trap(False)
    libc.sigaction(signal.SIGSEGV, ctypes.byref(before), None)


if __name__ == "__main__":
    with _newer_features_hidden():
        importlib.import_module("onnxruntime")
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
