"""Each public function names and describes its options, and has an example that runs."""

import doctest
import inspect
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest

from experiments_human import launch
from stimuli.io.options import described_parameters
from tests.cogmodel.pretrained.conftest import tiny, transformers  # noqa: F401
from tests.experiments_human.conftest import font  # noqa: F401
from tests.experiments_human.people import ScriptedDisplay
from tools.reference import PUBLIC_FUNCTIONS as FUNCTIONS

each_function = pytest.mark.parametrize("name", FUNCTIONS)


@each_function
def test_every_parameter_is_named_and_described(name):
    signature, text = inspect.signature(FUNCTIONS[name]), inspect.getdoc(FUNCTIONS[name])
    assert not [p for p in signature.parameters.values() if str(p).startswith("*")]
    assert list(described_parameters(FUNCTIONS[name])) == list(signature.parameters)
    assert signature.return_annotation is None or "\nReturns:\n" in text
    assert "python -m" not in text
    assert "command line" not in text


@pytest.mark.slow
@each_function
def test_the_example_runs(name, request, tmp_path, monkeypatch):
    """Stand-ins serve for what an example takes as given: a model, a lab's data or a person."""
    function = FUNCTIONS[name]
    monkeypatch.chdir(tmp_path)
    if "distilbert/distilgpt2" in function.__doc__:
        shutil.copytree(request.getfixturevalue("tiny")("gpt2")[0], "distilbert/distilgpt2")
    if name in ("experiments_human.list_sessions", "cogmodel.export_data"):
        shutil.copytree(Path(__file__).with_name("fixtures") / "lab-format-1", "results/lab")
    if name.startswith("stimuli.frequencies"):
        pytest.importorskip("wordfreq", reason="needs the lm extra")
    if name.startswith("experiments_human"):
        request.getfixturevalue("font")
        monkeypatch.setattr(launch, "load_psychopy", lambda: None)
        monkeypatch.setattr(launch, "open_display", lambda *_: nullcontext(ScriptedDisplay(())))
    known = {function.__name__: function}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(function), known, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted
    assert not failed
