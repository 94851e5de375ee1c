"""Loops over samples are compiled by Numba. As tensor operations they cost more than the networks."""

import numba
import numpy as np

native = numba.njit(cache=True, fastmath=True, error_model="numpy")
#: Shares a loop over `each(count)` among the cores.
parallel = numba.njit(cache=True, fastmath=True, error_model="numpy", parallel=True)
each = numba.prange


@native
def seed(number: int) -> None:
    np.random.seed(number)
