"""Looking into the report on some online data."""

from cogmodel.analysis.options import Options
from cogmodel.analysis.responses.exclusions import apply_exclusions
from cogmodel.analysis.responses.left_out import LeftOut
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.tasks import PARADIGMS

LENIENT = {"min_rt": 0, "min_accuracy": 0}
"""A script answers fast, and not always right."""


def read(paths, keep=()):
    found = read_responses(paths, TableReader(PARADIGMS), left_out=LeftOut(keep=keep))
    (responses,) = found.values()
    return responses


def analysed(paths):
    """The trials that the report's statistics are about, with those of pilots."""
    found = read_responses(paths, TableReader(PARADIGMS), left_out=LeftOut(keep=["pilots"]))
    ((paradigm, responses),) = found.items()
    return apply_exclusions(responses.trials, paradigm, Options(**LENIENT)).kept
