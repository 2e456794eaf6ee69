"""`pytest -p support.interpreted` runs the readers' kernels as plain Python, where coverage.py can see them."""

from functools import wraps

import numpy as np

from oldbones import jit

_kernel, _inline = jit.kernel, jit.inline


def _is_a_readers(function):
    return function.__module__.startswith("oldbones.formats.")


def _widening(function):
    """Numba widens a byte before it does arithmetic on it, and NumPy does not."""

    @wraps(function)
    @np.errstate(all="ignore")
    def call(*arguments):
        wide = [each.astype(np.int64) if getattr(each, "dtype", None) == np.uint8 else each for each in arguments]
        result = function(*wide)
        for given, used in zip(arguments, wide, strict=True):
            if used is not given and given.flags.writeable:
                given[...] = used
        return result

    return call


jit.kernel = lambda function: _widening(function) if _is_a_readers(function) else _kernel(function)
jit.inline = lambda function: function if _is_a_readers(function) else _inline(function)
