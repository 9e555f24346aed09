"""Permutation tests. Each is exact where there are few enough arrangements."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from math import comb

import numpy as np
from scipy import stats

PERMUTATIONS = 9_999
PERMUTATIONS_PER_PAIR = 200
"""With fewer, a correction over many pairs would lift even the smallest p above alpha."""
_MOST_ARRANGEMENTS = 200_000
"""Up to here, which covers ten against ten, a pair's p is exact and so depends on no seed."""
_CELLS_AT_ONCE = 500_000
_ROUNDING = 1e-7

TwoSamples = tuple[np.ndarray, np.ndarray]


def permutation_p(
    groups: Sequence[np.ndarray], *, seed: int = 0, permutations: int = PERMUTATIONS
) -> float:
    """The p of any difference: by Welch's t for two groups, else by the variance between them."""
    if len(groups) < 2 or min(map(len, groups)) < 2:
        return np.nan
    if len(groups) == 2:
        return studentized_p([(groups[0], groups[1])], seed=seed, permutations=permutations)[0]
    return _p_of_a_larger(_between_groups, groups, "independent", seed, permutations)


def studentized_p(pairs: Sequence[TwoSamples], *, seed: int, permutations: int) -> np.ndarray:
    """Each pair's two-sided p from permuting Welch's t (Janssen 1997).

    Pairs of the same sizes share their permutations, which makes hundreds of pairs one matrix
    product. The p is missing if a group has fewer than two values.
    """
    by_sizes: dict[tuple[int, int], dict[int, np.ndarray]] = {}
    for place, pair in enumerate(pairs):
        first, second = sorted((sorted(values) for values in pair), key=lambda v: (len(v), v))
        if len(first) > 1:
            by_sizes.setdefault((len(first), len(second)), {})[place] = np.array(first + second)

    # Whoever asks for fewer permutations, as a simulation does, wants speed.
    exact_up_to = max(permutations, _MOST_ARRANGEMENTS if permutations >= PERMUTATIONS else 0)
    p = np.full(len(pairs), np.nan)
    for (size, other), pooled in by_sizes.items():
        values = np.column_stack(list(pooled.values()))
        values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), _ROUNDING)
        as_given = np.repeat([1.0, 0.0], [size, other])
        observed = _absolute_t(as_given[np.newaxis], values) - _ROUNDING
        batch = max(1, _CELLS_AT_ONCE // max(values.shape))
        if comb(size + other, size) <= exact_up_to:
            splits, extreme, total = _every_split(size, other, batch), 0, comb(size + other, size)
        else:  # The data are one of the arrangements.
            splits = _random_splits(as_given, permutations, batch, seed)
            extreme, total = 1, permutations + 1
        for split in splits:
            extreme += (_absolute_t(split, values) >= observed).sum(axis=0)
        p[list(pooled)] = extreme / total
    return p


def sign_flip_p(differences: np.ndarray, *, seed: int, permutations: int) -> float:
    """The two-sided p of paired scores, from swapping the two scores of any of the people."""
    if len(differences) < 2:
        return np.nan
    return _p_of_a_larger(_absolute_mean, [differences], "samples", seed, permutations)


def smallest_p(first: int, second: int, *, paired: bool) -> float:
    """The least p that groups of these sizes allow, however far apart they are."""
    if paired:
        return 2 / 2**first
    return (2 if first == second else 1) / comb(first + second, first)


def _p_of_a_larger(
    statistic: Callable[..., np.ndarray],
    groups: Sequence[np.ndarray],
    permutation_type: str,
    seed: int,
    permutations: int,
) -> float:
    result = stats.permutation_test(
        [np.sort(values) for values in groups],  # so that the order of rows does not matter
        statistic,
        permutation_type=permutation_type,
        vectorized=True,
        n_resamples=permutations,
        batch=500,
        alternative="greater",
        rng=np.random.default_rng(seed),
    )
    return float(result.pvalue)


def _absolute_mean(values: np.ndarray, axis: int) -> np.ndarray:
    return np.round(abs(values.mean(axis)), 9)


def _every_split(size: int, other: int, batch: int) -> Iterator[np.ndarray]:
    choices = combinations(range(size + other), size)
    while chosen := list(islice(choices, batch)):
        splits = np.zeros((len(chosen), size + other))
        np.put_along_axis(splits, np.array(chosen), 1, axis=1)
        yield splits


def _random_splits(split: np.ndarray, count: int, batch: int, seed: int) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(seed)
    for done in range(0, count, batch):
        yield rng.permuted(np.tile(split, (min(batch, count - done), 1)), axis=1)


def _absolute_t(splits: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Welch's t, (splits, pairs). A split has 1 for the members of the first group.

    `values` is (members, pairs), and each column sums to 0.
    """
    size = splits[0].sum()
    other = len(values) - size
    sums, squares = splits @ values, splits @ values**2
    other_squares = (values**2).sum(axis=0) - squares
    variance = (squares - sums**2 / size) / (size * (size - 1))
    variance += (other_squares - sums**2 / other) / (other * (other - 1))
    # The lower bound gives groups that do not vary a t, and a very large one.
    return abs(sums) * (1 / size + 1 / other) / np.sqrt(np.maximum(variance, _ROUNDING))


def _between_groups(*groups: np.ndarray, axis: int) -> np.ndarray:
    return np.sum([values.sum(axis) ** 2 / values.shape[axis] for values in groups], axis=0)
