"""Each guide opens with an example that runs as it stands."""

import pytest

from tests.experiments_human.conftest import font  # noqa: F401
from tests.manual.pages import ROOT, Reader, at_a_desk, first_example

FOLDER = ROOT / "docs" / "guides"
GUIDES = sorted(path.relative_to(FOLDER).as_posix() for path in FOLDER.glob("*/*.md"))


@pytest.mark.slow
@pytest.mark.parametrize("guide", GUIDES)
def test_the_first_example_runs(guide, tmp_path, font):  # noqa: F811
    blocks, reader = first_example((FOLDER / guide).read_text(encoding="utf-8")), Reader()
    assert blocks, "The guide has no example in a `sh` or `python` block."
    with at_a_desk(tmp_path):
        shown = [reader.follow(block) for block in blocks]
    assert any(shown) or set(tmp_path.iterdir()) != {tmp_path / "examples"}


def test_the_first_example_is_the_first_section_with_code_to_run():
    page = (
        "# Title\n\n```console\npip install x\n```\n\n## One\n\nSave this as\n`a.py`:\n\n"
        "```python\nx = 1\n```\n\n1. Then:\n\n    ```sh\n    python a.py\n    ```\n\n"
        "```python\nx\n```\n\n```text\n1\n```\n\n## Two\n\n```sh\ncogmodel status\n```\n"
    )
    assert [(b.code, b.file, b.runs, b.output) for b in first_example(page)] == [
        ("pip install x\n", None, False, ""),
        ("x = 1\n", "a.py", False, ""),
        ("python a.py\n", None, True, ""),
        ("x\n", None, True, "1\n"),
    ]
