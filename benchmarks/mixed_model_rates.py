"""How often the mixed model finds an effect that is absent, and one that is there.

People and items vary, in their level and in every effect. Each study is fitted by the report's own
model.R. It prints a table of docs/evidence/error-rates.md:  python -m benchmarks.mixed_model_rates
"""

import argparse
import math
import subprocess
import tempfile
from importlib import resources
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import binomtest

from benchmarks.sizes import sized
from cogmodel.analysis.sections.mixed_model import Fit, find_rscript
from cogmodel.analysis.stats.anova import ALPHA

PEOPLE, ITEMS = sized((24, 24), (8, 8))
MEAN, SD_OF_PEOPLE, SD_OF_ITEMS = 0.5, 0.5, 0.7
SD_OF_EFFECTS = {"participant": 0.5, "item": 1.0}
"""All in log odds."""
# One R process fits all studies, since loading lme4 takes longer than most fits.
EACH_FOLDER = 'for (script in Sys.glob("*/model.R")) source(script, new.env(), chdir = TRUE)'


class Claim(NamedTuple):
    """The last term of a model with these factors. Without any, two groups are compared."""

    name: str
    factors: tuple[str, ...]
    effect: float
    """Its size in the studies that measure power."""
    studies: int
    """How many without the effect take a few minutes. A fifth as many have it."""


CLAIMS = [
    Claim("two groups", (), 1.0, 150),
    Claim("a factor", ("a",), 1.0, 150),
    Claim("an interaction", ("a", "b"), 1.5, 60),
]


def study(factors: tuple[str, ...], effect: float, rng: np.random.Generator) -> pd.DataFrame:
    """A Latin square, as in lme4/data.csv. Beside an interaction, each factor's effect is 0.5."""
    trials = pd.DataFrame(product(range(PEOPLE), range(ITEMS)), columns=["participant", "item"])
    version = trials["participant"] + trials["item"]
    levels = {name: version // 2**place % 2 for place, name in enumerate(factors)}
    group = pd.Series(0, trials.index) if factors else trials["participant"] % 2
    terms = [level - 0.5 for level in levels.values()] or [group - 0.5]
    if len(terms) == 2:
        terms.append(terms[0] * terms[1])

    def varying(unit: str, sd: float) -> np.ndarray:
        return rng.normal(0, sd, trials[unit].max() + 1)[trials[unit]]

    log_odds = MEAN + varying("participant", SD_OF_PEOPLE) + varying("item", SD_OF_ITEMS)
    for term in terms:
        size = effect if term is terms[-1] else 0.5
        log_odds += term * (size + sum(varying(*one) for one in SD_OF_EFFECTS.items()))
    trials.insert(0, "group", group)
    return trials.assign(correct=rng.binomial(1, expit(log_odds)), unit="participant", **levels)


def p_values(claim: Claim, effect: float, studies: int, seed: int) -> pd.Series:
    """That of the claim in each study, or NaN if its model was not estimable."""
    rng = np.random.default_rng([seed, len(claim.factors), effect > 0])
    script = resources.files("cogmodel.analysis.sections").joinpath("model.R").read_bytes()
    levels = [(name, name, level) for name in claim.factors for level in (0, 1)]
    factors = pd.DataFrame(levels, columns=["factor", "column", "level"])
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(root, str(number)) for number in range(studies)]
        for folder in folders:
            folder.mkdir()
            (folder / "model.R").write_bytes(script)
            (folder / "family.txt").write_text("binomial\n")
            factors.to_csv(folder / "factors.csv", index=False)
            study(claim.factors, effect, rng).to_csv(folder / "data.csv", index=False)
        command = [find_rscript(), "-e", EACH_FOLDER, "--args", "--tables"]
        subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
        fitted = [Fit.read(folder).estimates["p"] for folder in folders]
    return pd.Series([p.iloc[-1] if len(p) else np.nan for p in fitted])


def rate(p: pd.Series) -> str:
    """The share of the studies in which the claim is made, with its exact 95% interval."""
    found = int((p < ALPHA).sum())
    low, high = binomtest(found, len(p)).proportion_ci()
    unfitted = f", {p.isna().sum()} not estimable" if p.isna().any() else ""
    return f"{found / len(p):.1%} [{100 * low:.1f}, {100 * high:.1f}] of {len(p)}{unfitted}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--times", type=float, default=sized(1, 0.001), help="so many times as many studies"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| claim | found when absent | effect in log odds | found then |")
    for claim in CLAIMS:
        studies = math.ceil(options.times * claim.studies)
        absent = rate(p_values(claim, 0, studies, options.seed))
        present = rate(p_values(claim, claim.effect, math.ceil(studies / 5), options.seed))
        print(f"| {claim.name} | {absent} | {claim.effect:g} | {present} |", flush=True)


if __name__ == "__main__":
    main()
