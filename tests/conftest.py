import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# Small tensors gain nothing from threads, and on a busy machine lose a great deal.
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(100_000)  # As the `cogmodel` command does, and before the kernels compile.

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

NO_GPU = "needs a GPU"


@pytest.fixture(scope="session")
def reference():
    """What the papers' authors released. It lies beside the project, not in it."""
    path = Path(__file__).parents[2] / "shared" / "reference"
    if not path.is_dir():
        pytest.skip("needs the authors' released files in ../shared/reference")
    return path


@pytest.fixture
def cuda():
    import torch

    if not torch.cuda.is_available():
        pytest.skip(NO_GPU)
    return "cuda"


def pytest_collection_modifyitems(items):
    """`make gpu` selects the tests that need one. A window or a browser makes a test slow."""
    for item in items:
        if "cuda" in item.fixturenames:
            item.add_marker("gpu")
        if {"desktop", "browser"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, only the lack of a GPU excuses a test."""
    report = yield
    if os.environ.get("NO_SKIPS") and report.skipped and NO_GPU not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
