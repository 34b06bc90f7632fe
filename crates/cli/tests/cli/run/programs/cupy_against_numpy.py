"""Computes each case with CuPy and with NumPy, and prints the names of those that agree."""

from collections.abc import Callable
from typing import Any

import cupy
import numpy

Case = Callable[[Any, Any], Any]

CASES: dict[str, Case] = {
    "copy": lambda _, a: a.copy(),
    "strided copy": lambda _, a: a.reshape(40, -1).T[::3].copy(),
    "arithmetic": lambda _, a: a * 2 + 1,
    "exp": lambda xp, a: xp.exp(a),
    "double": lambda xp, a: xp.sin(a.astype(xp.float64) * 100) / 3,
    "half": lambda xp, a: a.astype(xp.float16) * 2,
    "integers": lambda xp, a: (a * 1000).astype(xp.int64) // 7 % 5,
    "where": lambda xp, a: xp.where(a > 0, a, -1),
    "sum": lambda _, a: (a * a).sum(),
    "sum of an axis": lambda _, a: abs(a).reshape(40, -1).sum(axis=0),
    "argmax": lambda _, a: a.argmax(),
    "sort": lambda xp, a: xp.sort(a),
    "argsort": lambda xp, a: a[xp.argsort(a)],
    "cumsum": lambda xp, a: xp.cumsum(abs(a)),
    "mask": lambda _, a: a[a > 1],
}


def main() -> None:
    """Raise an error at the first case that differs."""
    values = numpy.random.default_rng(1).standard_normal(20_000, dtype=numpy.float32)
    for name, case in CASES.items():
        found = case(cupy, cupy.asarray(values)).get()
        numpy.testing.assert_allclose(found, case(numpy, values), rtol=2e-5, err_msg=name)
        print(name, flush=True)


if __name__ == "__main__":
    main()
