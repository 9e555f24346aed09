"""The report's Methods, worded from the manifests and the options."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from cogmodel.analysis.apa import MIN_F
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Block, Heading, Section, Table
from cogmodel.analysis.results import Results
from cogmodel.analysis.stats.permutation import PERMUTATIONS, PERMUTATIONS_PER_PAIR
from cogmodel.analysis.stats.resampling import BOOTSTRAP_DRAWS
from cogmodel.analysis.stats.verdicts import MAX_SIZE_RATIO, MAX_VARIANCE_RATIO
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
    tables = {b.name: b for section in sections for b in section.blocks if isinstance(b, Table)}
    of_sections = [sentence for section in sections for sentence in section.methods]
    analysis = " ".join([_analysis_methods(options, tables), *dict.fromkeys(of_sections)]).strip()
    blocks: list[Block] = []
    for title, paragraphs in {**parts, "Analysis": [analysis]}.items():
        if any(paragraphs):
            blocks += [Heading(title), *paragraphs]
    return Section(
        "methods",
        "Methods",
        blocks=[
            *blocks,
            Table.of_text("versions", "Seeds and software.", versions, folded=True),
        ],
        results={"options": asdict(options) | {"exclude": len(options.exclude)}},  # Never the IDs.
    )


def _analysis_methods(options: Options, tables: Mapping[str, Table]) -> str:
    """The paragraph of the Methods on the tests behind the report's tables."""
    sentences = []
    if any({"p", "verdict"} & set(table.data) for table in tables.values()):
        sentences.append("The unit of analysis was the participant or run, and alpha was .05.")
    if "planned" in tables:
        sentences.append(_between_groups(options))
        if options.same_people:
            sentences.append("Groups with the same people had paired tests and no ANOVA.")
    if {"planned", "groups"} <= set(tables):
        sentences.append(
            "Groups that answered the same items were compared on those, and a difference also "
            "had to hold in a paired t test by items, with Holm's correction, and by "
            f"{MIN_F} (Clark, 1973). Groups of people were tested among themselves without the "
            "models."
        )
    if "groups" in tables:
        sentences.append(
            f"Bootstrap intervals are percentiles of {BOOTSTRAP_DRAWS:,} draws of both "
            "participants and items."
        )
    if "over-items" in tables:
        sentences.append(
            "A pretrained model or a single run counted as one observation. Each answer was set "
            "against its score on that text, in a paired t test over items and, against a group, "
            "also over its members, each with Holm's correction. A difference had to hold in both, "
            f"and by {MIN_F}."
        )
    if {"effects", "model-effects"} & set(tables):
        sentences.append(
            "Factors were crossed in ANOVAs by participants or runs (F1) and by items (F2), with "
            "Type III sums of squares and the Greenhouse-Geisser correction. An effect had to hold "
            f"in both and by {MIN_F} (Clark, 1973), without a correction for the number of "
            "effects."
        )
    if any("log_odds" in table.data for table in tables.values()):
        sentences.append(
            "An interaction of answers also had to hold in log odds, by logistic GEE with an "
            "independence working correlation, "
            "clustered once by participants and once by items (Liang & Zeger, 1986)."
        )
    if "effects-against-models" in tables:
        sentences.append(
            f"An effect in people was compared with a model's by F1, F2 and {MIN_F} on the "
            "difference, in points, between each answer and the model's score on that text. The "
            "same GEE showed whether that held in log odds too."
        )
    if any(block.data.get("p_score", pd.Series()).notna().any() for block in tables.values()):
        sentences.append(
            "People were said to differ from a model only if Rao's score test also rejected that "
            "their answers were drawn from its probabilities."
        )
    return " ".join(sentences)


def _between_groups(options: Options) -> str:
    permutations = (
        f"studentized permutation tests (Janssen, 1997; Chung & Romano, 2013), with Holm's "
        f"correction over the planned pairs. These drew {PERMUTATIONS:,} permutations, or "
        f"{PERMUTATIONS_PER_PAIR} for each pair if that was more, and were exact in small groups"
    )
    rule = {
        "auto": (
            "Conclusions rest on Tukey's HSD unless a group did not vary or was at floor or "
            f"ceiling, variances differed {MAX_VARIANCE_RATIO}-fold or by Brown-Forsythe, one "
            f"group was over {MAX_SIZE_RATIO} times as large as another, or residuals were not "
            f"normal by Shapiro-Wilk. Then they rest on {permutations}."
        ),
        "tukey": "Conclusions rest on Tukey's HSD.",
        "welch": "Conclusions rest on Welch's ANOVA and the Games-Howell test.",
        "permutation": f"Conclusions rest on {permutations}.",
    }[options.test]
    return f"Groups were compared by one-way ANOVA. {rule}"
