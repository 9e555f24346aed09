"""A linear map's three products in the kernels, against float64 on operands that torch rounds."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cogmodel.training.kernels.jit import entry_point
from cogmodel.training.kernels.linear import activations
from cogmodel.training.kernels.transformer.maps import Maps, map_backward, map_forward
from cogmodel.training.seq2seq.transformer_layout import room_for_operands
from cogmodel.training.seq2seq.transformer_weights import Packing

pytestmark = pytest.mark.slow


@entry_point
def there_and_back(maps, x, d_x):
    map_forward(maps, 0, x, 0, len(x))
    map_backward(maps, 0, x, d_x, len(x), False)


def in_kernels(precision, x, weight, bias, d_y):
    """The output, and the gradients of the input, the weights and the bias."""
    (rows, inputs), outputs = x.shape, len(bias)
    weights = {"map.weight": weight, "map.bias": bias}
    packing = Packing(weights)
    values, gradient = packing.pack(weights), packing.pack({})
    operands = room_for_operands(precision, rows, max(inputs, outputs))
    for room in (operands.panel, operands.x, operands.d_y):
        room[...] = np.nan  # as another map may have left it
    maps = Maps(
        packing.view(values, "map"),
        packing.view(gradient, "map"),
        activations(rows, outputs)[None],
        activations(rows, outputs),
        operands,
    )
    padded, d_x = activations(rows, inputs), activations(rows, inputs)
    padded[:, :inputs], maps.d_y[:, :outputs] = x, d_y
    there_and_back(maps, padded, d_x)
    return maps.y[0, :, :outputs], d_x[:, :inputs], *packing.unpack(gradient).values()


def rounded(array, precision):
    return torch.tensor(array).to(getattr(torch, precision)).double().numpy()


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@settings(max_examples=40)
@given(st.integers(1, 400), st.integers(1, 200), st.integers(1, 200))
def test_only_the_operands_are_rounded(precision, rows, inputs, outputs):
    rng = np.random.default_rng(0)
    shapes = (rows, inputs), (outputs, inputs), outputs, (rows, outputs)
    x, weight, bias, d_y = (rng.standard_normal(shape, np.float32) for shape in shapes)
    found = in_kernels(precision, x, weight, bias, d_y)
    x, weight, d_y = (rounded(operand, precision) for operand in (x, weight, d_y))
    expected = x @ weight.T + bias, d_y @ weight, d_y.T @ x, d_y.sum(axis=0)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


def test_ties_and_numbers_that_are_not_finite_are_rounded_as_in_torch():
    near_ties = 1 + np.arange(64) / 2**8 + np.array([[-1], [0], [1]]) / 2**23
    special = [0, 1e-30, np.finfo(np.float32).max, np.inf, np.nan]
    x = np.float32([*near_ties.ravel(), *special])
    x, one = np.concatenate([x, -x])[:, None], np.ones((1, 1), np.float32)
    y, *_ = in_kernels("bfloat16", x, one, 0 * one[0], np.zeros_like(x))
    np.testing.assert_array_equal(y, rounded(x, "bfloat16"))
