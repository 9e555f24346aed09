"""The report's Methods, worded from the manifests and the options."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import Section, Table
from cogmodel.analysis.results import Results
from cogmodel.models.architecture import OWN
from cogmodel.runs.manifest import library_versions


def methods_section(
    folders: Sequence[Results], paragraphs: Sequence[str], options: Options
) -> Section:
    """Paragraphs on the tasks and models, then the statistics, and all versions and seeds."""
    made = [
        (f"Study {number}", folder.manifest.settings.get("seed"), folder.manifest.versions)
        for number, folder in enumerate(folders, start=1)
    ]
    rows = [
        (part, seed, ", ".join(f"{name} {version}" for name, version in libraries.items()))
        for part, seed, libraries in [*made, ("This report", options.seed, library_versions())]
    ]
    versions = pd.DataFrame(rows, columns=["part", "seed", "versions"], dtype=object)
    return Section(
        "methods",
        "Methods",
        blocks=[
            *paragraphs,
            group_tests.methods(options),
            Table(
                "versions",
                "Seeds and software.",
                versions,
                {
                    "Part": lambda r: r.part,
                    "Seed": lambda r: "" if r.seed is None else r.seed,
                    "Versions": lambda r: r.versions,
                },
            ),
        ],
        results={"options": asdict(options)},
    )


def own_model_methods(model: str, results: Results) -> str:
    """Where a researcher's model is defined."""
    name, manifest = model.removeprefix(OWN), results.manifest
    key = f"source lines of {name}"
    return f"The model {name} is defined in {manifest.sources[key]} (hash {manifest.hashes[key]})."
