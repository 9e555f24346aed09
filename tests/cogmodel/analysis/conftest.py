import pytest

from simulations.phrase import simulate


@pytest.fixture(scope="package")
def models(tmp_path_factory):
    """A results folder of the human study, with small models."""
    out = tmp_path_factory.mktemp("models")
    options = {"runs": 5, "updates": 400, "hidden_size": 32, "train_size": 100, "quiet": True}
    return simulate("human", input="one-hot", out=out, **options)
