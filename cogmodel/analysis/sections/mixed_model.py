"""The mixed model: the files for lme4, and running them through Rscript."""

import csv
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.formats import to_csv
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.report.document import Block, Cell, Part, Section, Table
from cogmodel.analysis.sections.effects.result import TIMES
from stimuli.io.errors import InputError

_NO_LME4 = 3  # The exit status that model.R has for it.
_NUMBERS = ["estimate", "se", "z", "p", "sd"]
_FAMILIES = {
    "binomial": ("Logistic models of {} were fitted with lme4's glmer", "log odds"),
    "gaussian": ("Linear models of {} were fitted with lme4's lmer", "{}"),
    "lognormal": ("Linear models of log {} were fitted with lme4's lmer", "log {}"),
}
"""How each is fitted, and the unit of its estimates."""


def find_rscript() -> str:
    """The path of R's command."""
    if not (path := shutil.which("Rscript")):
        raise InputError(
            "--mixed-model needs R, but Rscript is not on the PATH. Install R with lme4, "
            "or leave the option out and run the report's lme4/model.R on another computer."
        )
    return path


def lme4_files(comparison: Comparison) -> dict[str, bytes]:
    """The script, the answers, the factors' levels and the family; or no files at all."""
    paradigm, design = comparison.paradigm, comparison.design
    labels = ["condition", *design.columns]
    parts = [comparison.answers.assign(unit="participant")]
    if paradigm.link.kind == "answer":
        trained = [model.name for model in comparison.models if model.is_sample]
        runs = comparison.trials[comparison.trials["group"].isin(trained)]
        certain = comparison.labels.drop_duplicates("item", keep=False)
        about = comparison.items.merge(certain, how="left").drop(columns="item_set")
        parts.append(runs.merge(about, how="left", on="item").assign(unit="run"))
    elif not comparison.people:
        return {}
    measures, rows = paradigm.tested(comparison.answers), pd.concat(parts)
    data = pd.concat(one.observed(rows).assign(tested_at=name) for name, one in measures.items())
    measure = next(iter(measures.values()))
    labels += ["tested_at"] if any(measures) else []
    data[measure.column] = data[measure.column].astype(int) if measure.binary else data["value"]
    columns = ["group", "participant", "item_set", measure.column, "unit", *paradigm.identity]
    data = data.reindex(columns=list(dict.fromkeys([*columns, "response", "rt", *labels])))
    data = data.rename(columns={"item_set": "item"})
    if comparison.paired:
        data["same_people"] = True
    if comparison.without_common_items:
        data["different_items"] = True
    headers = {name: factor_column(name) if name in data else name for name in design.factors}
    data = data.rename(columns={factor_column(name): header for name, header in headers.items()})
    levels = [
        (name, headers[name], level) for name, order in design.factors.items() for level in order
    ]
    return {
        "model.R": resources.files(__package__).joinpath("model.R").read_bytes(),
        "data.csv": to_csv(data),
        "family.txt": f"{measure.family}\n".encode(),
        "factors.csv": to_csv(pd.DataFrame(levels, columns=["factor", "column", "level"])),
    }


class Fit(NamedTuple):
    """The tables that model.R writes."""

    estimates: pd.DataFrame
    random: pd.DataFrame
    """The SD of each random effect that the design allows, or why it was `dropped`."""
    notes: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "Fit":
        tables = []
        for name in cls._fields:
            file = folder / f"{name}.tsv"
            table = pd.read_csv(file, sep="\t", dtype=str, na_filter=False, quoting=csv.QUOTE_NONE)
            for column in table.columns.intersection(_NUMBERS):
                table[column] = pd.to_numeric(table[column], errors="coerce")
            if "term" in table:
                table["term"] = table["term"].str.replace(" * ", TIMES)
            tables.append(table)
        return cls(*tables)


class MixedModel(NamedTuple):
    """The models of one measure."""

    measure: Measure
    fit: Fit
    has_factors: bool
    without_models: bool
    """Whether the comparison has models that give no answers, and so are not in it."""


def mixed_model_of(comparison: Comparison) -> MixedModel:
    """It runs R."""
    fit, factors = fit_in_r(lme4_files(comparison)), bool(comparison.design.factors)
    without_models = bool(comparison.models) and comparison.paradigm.link.kind != "answer"
    measure, *others = comparison.paradigm.tested(comparison.answers).values()
    return MixedModel(comparison.measure if others else measure, fit, factors, without_models)


def mixed_model_section(model: MixedModel) -> Section:
    """What lme4 estimates, with which random effects, and whatever it warns of."""
    fit, blocks = model.fit, list[Block]()
    if len(fit.estimates):
        unit = _FAMILIES[model.measure.family][1].format(model.measure.unit.name)
        blocks = [_fixed_effects(fit, unit), _random_effects(fit, unit)]
    findings = [
        *_estimates(fit),
        *(f"On the model of {n.model}: {n.note}" for n in fit.notes.itertuples()),
    ]
    section = Section("mixed-model", "Mixed model", results={"warnings": fit.notes})
    return section.add(Part(findings, blocks, [_methods(model)]))


def _estimates(fit: Fit) -> Iterator[str]:
    terms = fit.estimates[~fit.estimates["term"].str.contains("intercept", case=False)]
    for model, rows in terms.groupby("model", sort=False):
        estimates = [
            f"for {row.term}, b = {apa.number(row.estimate, 3)}, SE = {apa.number(row.se, 3)}, "
            f"z = {apa.number(row.z, 2)}, {apa.p_value(row.p)}"
            for row in rows.itertuples()
        ]
        yield f"The mixed model of {model} gave, {'; '.join(estimates)}."


def _methods(model: MixedModel) -> str:
    text = (
        f"{_FAMILIES[model.measure.family][0].format(model.measure.noun)} "
        "(Bates et al., 2015) and the bobyqa optimizer. Each started with random intercepts for "
        "participants and items, and with every random slope that the design allows, without "
        "correlations (Barr et al., 2013). After a singular fit the slopes without variance were "
        "dropped, and after a failed fit the slope with the least variance. Predictors are centred "
        "(-0.5 and 0.5 for two levels)."
    )
    if not model.measure.binary:
        text += (
            " Each t was taken as z (Baayen et al., 2008), which gives too small a p with few "
            "participants or items (Luke, 2017)."
        )
    if model.has_factors:
        text += " Each group of people has its own model, in which the factors are crossed."
    if model.without_models:
        text += " The networks give probabilities and not answers, so they are not included."
    return text


def _fixed_effects(fit: Fit, unit: str) -> Table:
    doubt = " Mind the remarks above before using these." if len(fit.notes) else ""
    columns: dict[str, Cell] = {
        "Model": "model",
        "Term": "term",
        "Estimate": lambda r: apa.number(r.estimate, 3),
        "SE": lambda r: apa.number(r.se, 3),
        "z": lambda r: apa.number(r.z, 2),
        "p": lambda r: apa.p(r.p),
    }
    caption = f"Fixed effects in {unit}, with Wald tests.{doubt}"
    return Table("estimates", caption, fit.estimates, columns)


def _random_effects(fit: Fit, unit: str) -> Table:
    columns: dict[str, Cell] = {"Model": "model", "By": "unit", "Term": "term"}
    columns["SD"] = lambda r: f"dropped: {r.dropped} fit" if r.dropped else apa.number(r.sd, 3)
    caption = f"Random effects in {unit}: all that the design allows, and which were dropped."
    return Table("random", caption, fit.random, columns, folded=True)


def fit_in_r(files: Mapping[str, bytes]) -> Fit:
    """Run the script among `lme4_files`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, content in files.items():
            (folder / file).write_bytes(content)
        command = [find_rscript(), "model.R", "--tables"]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if done.returncode == _NO_LME4:
            raise InputError('R lacks the package lme4. In R, run install.packages("lme4").')
        if done.returncode:
            message = " ".join(done.stderr.decode(errors="replace").split())
            raise InputError(f"Rscript failed ({message}). Mend R, or leave out --mixed-model.")
        return Fit.read(folder)
