"""The built-in stand-in for word2vec, and the reduction to principal components."""

from collections.abc import Mapping

import numpy as np

WordVectors = Mapping[str, np.ndarray]

BUILT_IN_SOURCE = "built in (the lengths and angles of GoogleNews word2vec, in other coordinates)"
_DIMENSIONS = 300

# Measured on the GoogleNews vectors (Mikolov et al. 2013): each word's length, and its cosine
# with each word above it.
_GEOMETRY: dict[str, tuple[float, tuple[float, ...]]] = {
    "second": (1.9761, ()),
    "third": (2.0939, (0.8928,)),
    "fourth": (2.3191, (0.8773, 0.9002)),
    "fifth": (2.3919, (0.8298, 0.8451, 0.8394)),
    "sixth": (2.5169, (0.7895, 0.7902, 0.8116, 0.9680)),
    "seventh": (2.6595, (0.7581, 0.7587, 0.8018, 0.9519, 0.9793)),
    "blue": (2.5352, (0.0283, 0.0201, 0.0310, 0.0582, 0.0551, 0.0529)),
    "green": (2.6788, (0.0037, 0.0065, 0.0017, 0.0416, 0.0550, 0.0476, 0.4925)),
    "red": (2.4955, (0.1092, 0.0784, 0.1251, 0.1185, 0.1083, 0.1149, 0.7225, 0.5360)),
    "ball": (3.3038, (0.2062, 0.1737, 0.1646, 0.1668, 0.1824, 0.1960, 0.0948, 0.0983, 0.1065)),
}
PAPER_WORDS = tuple(_GEOMETRY)


def built_in_vectors() -> WordVectors:
    """Vectors with the real lengths and angles, so that ten words need no 1.7 GB download.

    A Cholesky factor of the cosines has the right angles. A fixed random rotation spreads it
    over all 300 dimensions, which matters because Adam treats each dimension separately.
    """
    cosines = np.eye(len(_GEOMETRY))
    for row, (_, above) in enumerate(_GEOMETRY.values()):
        cosines[row, :row] = cosines[:row, row] = above
    lengths = np.array([length for length, _ in _GEOMETRY.values()])
    # NumPy freezes the stream of RandomState, so these vectors are the same in every version.
    noise = np.random.RandomState(0).standard_normal((_DIMENSIONS, len(_GEOMETRY)))
    rotation, _ = np.linalg.qr(noise)
    vectors = lengths[:, None] * np.linalg.cholesky(cosines) @ rotation.T
    return dict(zip(_GEOMETRY, vectors.astype(np.float32), strict=True))


def principal_components(vectors: WordVectors) -> WordVectors:
    """The centred vectors on their principal axes: one column per word, the last one zero."""
    matrix = np.array(list(vectors.values()), dtype=np.float64)
    left, spread, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    rank = min(len(matrix) - 1, len(spread))
    scores = np.zeros((len(matrix), len(matrix)))
    scores[:, :rank] = (left * spread)[:, :rank]
    # An axis has no direction of its own: make its largest score positive.
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(len(matrix))])
    return dict(zip(vectors, scores.astype(np.float32), strict=True))
