"""The report's Methods, worded from the manifests and the options."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Section, Table
from cogmodel.analysis.results import Results
from cogmodel.analysis.stats.groups import MAX_SIZE_RATIO, MAX_VARIANCE_RATIO
from cogmodel.analysis.stats.resampling import BOOTSTRAP_DRAWS, CEILING, FLOOR, PERMUTATIONS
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
            _statistics(options),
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


def _statistics(options: Options) -> str:
    return (
        "The unit of analysis was the participant or run, and alpha was .05. Groups were compared "
        "by one-way ANOVA with Tukey's HSD, and by Welch's ANOVA with Games-Howell. Conclusions "
        "rest on permutation tests instead if a group did not vary or was at floor or "
        f"ceiling, if variances differed {MAX_VARIANCE_RATIO}-fold or by Brown-Forsythe, if one "
        f"group was over {MAX_SIZE_RATIO} times as large as another, or if "
        "residuals were not normal by Shapiro-Wilk. These permuted Welch's t "
        f"{PERMUTATIONS:,} times, or exhaustively, with Holm's correction over the planned pairs. "
        f"Where a group's median was above {CEILING}% or below {FLOOR}%, a difference or an "
        "equivalence also had to hold in a Bayesian bootstrap with one added score at the other "
        "end of the scale. Equivalence was tested by two one-sided Welch tests with a margin of "
        f"{options.margin:g} points. Bootstrap intervals are percentiles of {BOOTSTRAP_DRAWS:,} "
        "draws of both participants and items. A pretrained model counted as one observation, and "
        "was tested over items."
    )
