"""Starting weights as Keras draws them. They are NumPy arrays, so both engines start alike."""

import numpy as np

Weights = dict[str, np.ndarray]


def phrase_lstm_weights(
    input_size: int, hidden_size: int, n_outputs: int, rng: np.random.Generator
) -> Weights:
    """One run's parameters of `PhraseLSTM`. Gates are in the order input, forget, cell, output."""
    gates = 4 * hidden_size
    weights = {
        "cell.input.weight": _glorot_uniform(input_size, gates, rng),
        "cell.input.bias": np.repeat([0, 1, 0, 0], hidden_size),
        "cell.recurrent.weight": orthogonal(hidden_size, gates, rng),
        "output.weight": _glorot_uniform(hidden_size, n_outputs, rng),
        "output.bias": np.zeros(n_outputs),
    }
    return {name: np.ascontiguousarray(value, np.float32) for name, value in weights.items()}


def _glorot_uniform(rows: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    limit = np.sqrt(6 / (rows + columns))
    return rng.uniform(-limit, limit, (rows, columns))


def orthogonal(rows: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    """A random matrix with orthonormal rows."""
    q, r = np.linalg.qr(rng.standard_normal((columns, rows)))
    return (q * np.sign(np.diag(r))).T
