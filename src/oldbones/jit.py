"""How Numba is used: `kernel` for what Python calls, `inline` for a kernel's steps.

Kernels hold no interpreter lock, allocate nothing and count no references. Their callers pass in every array.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from oldbones.notices import announce

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use, and keep the machine code on disk."""
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # no folder can be written, so each run compiles
        compiled._cache = _KernelCache(function)
    compiled.compile = _holding_ctrl_c()(compiled.compile)
    return cast(F, compiled)


def inline[F: Callable[..., Any]](function: F) -> F:
    """A step of a kernel. It cannot be called from Python."""
    return cast(F, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Inside LLVM's bindings, an interrupt is lost or crashes the process. So it waits, but a second one does not."""
    usual = signal.default_int_handler
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, usual))
    try:
        yield
    finally:
        if signal.signal(signal.SIGINT, usual) is usual:
            raise KeyboardInterrupt


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, made to notice a change in a step from another file, and quicker to load."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _stamp(Path(getfile(function)).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole library of implementations, which finished code does not need.
        rtsys.initialize(context)
        try:
            loaded = self._load_overload(signature, context)
        except OSError:
            pass
        except EOFError, UnpicklingError:  # cut short, as by a loss of power
            with suppress(OSError):
                self.flush()
        else:
            # Two first runs at once can leave one signature's code under another's entry.
            if loaded is not None and loaded.signature.args == signature:
                return loaded
        announce("compiling for this processor; this happens only on the first run")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):  # a full disk costs only the next run's time
            super().save_overload(signature, compiled)


@cache
def _stamp(folder: Path) -> str:
    """A kernel's steps may come from any file in its own folder and from `simd`, and its constants from the model."""
    shared = ("jit", "simd", "model/effects", "model/formula")
    sources = [*(Path(__file__).parent / f"{name}.py" for name in shared), *sorted(folder.glob("*.py"))]
    checked = str(numba.config.BOUNDSCHECK).encode()
    return sha256(b"".join([checked, *(source.read_bytes() for source in sources)])).hexdigest()
