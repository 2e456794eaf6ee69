"""How Numba is used: `kernel` for what Python calls, `inline` for a kernel's steps.

Kernels hold no interpreter lock, allocate nothing and count no references. Their callers pass in every array.
"""

import pickle
import signal
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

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


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code would crash the process, so it is stored under zlib's checksum."""

    def save(self, key: Any, code: Any) -> None:
        super().save(key, zlib.compress(dumps(code), level=0))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        return stored and pickle.loads(zlib.decompress(stored))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, made to notice a change in a step from another file, and quicker to load."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _stamp(Path(getfile(function)).parent)
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole library of implementations, which finished code does not need.
        rtsys.initialize(context)
        try:
            loaded = self._load_overload(signature, context)
        except OSError:
            pass
        except EOFError, pickle.UnpicklingError, zlib.error:  # damaged, as by a loss of power
            with suppress(OSError):
                self.flush()
        else:
            # Two first runs at once can leave one signature's code under another's entry.
            if loaded is not None and loaded.signature.args == signature:
                return loaded
        announce("compiling for this processor; this happens only on the first run")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # a full disk costs only the next run's time
            super().save_overload(signature, compiled)


@cache
def _stamp(folder: Path) -> str:
    """A kernel's steps may come from any file in its own folder and from `simd`, and its constants from the model."""
    shared = ("jit", "simd", "model/effects", "model/formula")
    sources = [*(Path(__file__).parent / f"{name}.py" for name in shared), *sorted(folder.glob("*.py"))]
    checked = str(numba.config.BOUNDSCHECK).encode()
    return sha256(b"".join([checked, *(source.read_bytes() for source in sources)])).hexdigest()
