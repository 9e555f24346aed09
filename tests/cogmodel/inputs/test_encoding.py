import numpy as np
import pytest

from cogmodel.inputs.encoding import Encoder
from cogmodel.inputs.vector_files import read_vectors
from cogmodel.inputs.word_vectors import PAPER_WORDS, built_in_vectors, principal_components
from stimuli.phrase import read_items
from stimuli.phrase.designs import DESIGNS
from stimuli.phrase.world import COLOURS, SHAPES, World, coloured


@pytest.mark.parametrize(
    ("design", "extra", "width"),
    [
        ("paper", "", 170),
        ("paper", "red", 170),
        ("paper", "red triangle", 171),
        ("released", "", 57),
        ("released", "red", 74),
    ],
)
def test_one_hot_inputs(design, extra, width):
    items = read_items()
    colours, shapes = COLOURS[: 2 + ("red" in extra)], SHAPES[: 1 + ("triangle" in extra)]
    world = World.of_paper(coloured(colours, shapes))
    inputs = Encoder(DESIGNS[design], world).encode(items).dense()
    assert inputs.shape == (len(items), 4, width)
    np.testing.assert_allclose(np.linalg.norm(inputs, axis=-1), 1)
    assert set(inputs[:, 3].flat) == {0, 0.25}
    assert not (inputs[:, :3].any(axis=(0, 1)) & inputs[:, 3].any(axis=0)).any()
    assert len(np.unique(inputs, axis=0)) == len(items)


def test_built_in_vectors_have_the_real_geometry(reference):
    real = read_vectors(reference / "phrase" / "word2vec-10-words.txt", PAPER_WORDS)
    ours, theirs = (np.array(list(v.values())) for v in (built_in_vectors(), real))
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-3)
    ours, theirs = (list(principal_components(v).values()) for v in (built_in_vectors(), real))
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_principal_components_keep_distances_and_end_in_zero():
    full = np.array(list(built_in_vectors().values()))
    reduced = np.array(list(principal_components(built_in_vectors()).values()))
    centred = full - full.mean(axis=0)
    np.testing.assert_allclose(reduced @ reduced.T, centred @ centred.T, atol=1e-5)
    assert reduced.shape == (10, 10)
    assert not reduced[:, -1].any()
