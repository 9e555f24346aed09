import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from cogmodel.training.kernels import arithmetic
from cogmodel.training.kernels.simd import LANES, store


@pytest.mark.parametrize(
    ("ours", "exact", "atol"),
    [
        (arithmetic.exp, np.exp, 0),
        (arithmetic.sigmoid, special.expit, 0),
        (arithmetic.tanh, np.tanh, 3e-7),
    ],
)
def test_activation_functions(ours, exact, atol):
    @numba.njit
    def apply(matrix):
        for row in range(len(matrix)):
            store(matrix, row, 0, ours(arithmetic.load(matrix, row, 0)))

    x = np.linspace(-30, 30, 1000 * LANES, dtype=np.float32).reshape(-1, LANES)
    x[0, 0] = np.nan
    apply(y := x.copy())
    np.testing.assert_allclose(y, exact(x.astype(float)), rtol=2e-6, atol=atol)


@numba.njit
def both_products(out, transposed, a, b, add):
    arithmetic.product(out, a, b, add)
    arithmetic.product_transposed(transposed, out, b)


@pytest.mark.slow
@given(st.integers(1, 10), st.integers(1, 10), st.integers(1, 9), st.booleans())
def test_products_of_any_shape(rows, inner, vectors, add):
    rng = np.random.default_rng(0)
    shapes = [(rows, vectors * LANES), (rows, inner), (rows, inner), (inner, vectors * LANES)]
    out, transposed, a, b = (rng.standard_normal(shape, np.float32) for shape in shapes)
    expected = a @ b + add * out
    both_products(out, transposed, a, b, add)
    np.testing.assert_allclose(out, expected, atol=1e-5)
    np.testing.assert_allclose(transposed, expected @ b.T, atol=1e-3)
