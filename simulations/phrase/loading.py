"""A stored phrase run as a model to look inside."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from stimuli.io.arguments import takes_numpy_numbers

if TYPE_CHECKING:
    from cogmodel.phrase.trained import TrainedModel


@takes_numpy_numbers
def load_model(
    checkpoint: PathLike[str] | str,
    *,
    condition: str | None = None,
    run: int | None = None,
    model: str | type | None = None,
    vectors: Path | str | None = None,
    trust_vectors: bool = False,
) -> "TrainedModel":
    """Load one run of a phrase study, and check that it gives its stored answers.

    A run that was stored without `save_weights` is trained again. The folder is not changed.

    Args:
        checkpoint: What `simulate` returned, its folder, a condition's folder, or a run's file.
        condition: Its name in the tables, such as ``mixed-0.5-100-one-hot``, if there are several.
        run: The run's number; by default the first.
        model: Your own class or ``FILE.py:Class``, since a folder is never trusted to name code.
        vectors: The word vectors that the study was given, unless it had the built-in ones.
        trust_vectors: Open them even if they are in gensim's own format, which can run code.

    Returns:
        A model with the methods `trials`, `random_trials`, `evaluate`, `hidden_states`, `attention`
        and `untrained`.

    Example:
        >>> from simulations.phrase import load_model, simulate
        >>> results = simulate("mixed", runs=1, updates=20, save_weights=True, quiet=True)
        >>> model = load_model(results)
        >>> model.hidden_states(model.random_trials(50))["hidden"]
        <HiddenStates: 50 examples, 4 positions, 100 units>
    """
    from cogmodel.phrase import loading

    path = Path(checkpoint)
    return loading.load_model(
        path,
        condition=condition,
        run=run,
        model=model,
        vectors=vectors,
        trust_vectors=trust_vectors,
    )
