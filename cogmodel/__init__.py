"""Does a neural network read language hierarchically, as people do?"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from stimuli.io.errors import InputError

__all__ = ["InputError", "load_results", "write_report"]


def load_results(path: Path | str) -> Any:
    """Open a results folder, without training anything. Its tables depend on its task."""
    from cogmodel.analysis import tasks

    return tasks.load_results(path)


def write_report(
    paths: Path | str | Iterable[Path | str],
    *,
    out: Path | str,
    columns: Mapping[str, str] | None = None,
    **options: Any,
) -> Path:
    """Analyse results folders, lab folders and response tables. Returns the report's page.

    `columns` maps our column names to a table's own. The other options are those of
    ``cogmodel report``, such as `min_accuracy` and `margin`.
    """
    from cogmodel.analysis.build import build_sections
    from cogmodel.analysis.options import Options
    from cogmodel.analysis.report.writer import write

    listed = [paths] if isinstance(paths, Path | str) else paths
    return write(build_sections(list(map(Path, listed)), columns, Options(**options)), Path(out))
