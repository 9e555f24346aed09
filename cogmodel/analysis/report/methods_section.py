"""The report's Methods, worded from the manifests and the options."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import Block, Heading, Section, Table
from cogmodel.analysis.results import Results
from cogmodel.models.architecture import OWN
from cogmodel.runs.manifest import library_versions


def methods_section(
    sections: Sequence[Section],
    folders: Sequence[Results],
    parts: Mapping[str, Sequence[str]],
    options: Options,
) -> Section:
    """Paragraphs under their headings, then the sections' statistics, versions and seeds."""
    made = [
        (f"Study {number}", folder.manifest.settings.get("seed"), folder.manifest.versions)
        for number, folder in enumerate(folders, start=1)
    ]
    rows = [
        (part, seed, ", ".join(f"{name} {version}" for name, version in libraries.items()))
        for part, seed, libraries in [*made, ("This report", options.seed, library_versions())]
    ]
    versions = pd.DataFrame(rows, columns=["part", "seed", "versions"], dtype=object)
    tables = {b.name for section in sections for b in section.blocks if isinstance(b, Table)}
    blocks: list[Block] = []
    for title, paragraphs in parts.items():
        if paragraphs:
            blocks += [Heading(title), *paragraphs]
    return Section(
        "methods",
        "Methods",
        blocks=[
            *blocks,
            Heading("Analysis"),
            group_tests.methods(options, tables),
            Table(
                "versions",
                "Seeds and software.",
                versions,
                {
                    "Part": lambda r: r.part,
                    "Seed": lambda r: "" if r.seed is None else r.seed,
                    "Versions": lambda r: r.versions,
                },
                folded=True,
            ),
        ],
        results={"options": asdict(options)},
    )


def own_model_methods(model: str, results: Results) -> str:
    """Where a researcher's model is defined."""
    name, manifest = model.removeprefix(OWN), results.manifest
    key = f"source lines of {name}"
    return f"The model {name} is defined in {manifest.sources[key]} (hash {manifest.hashes[key]})."
