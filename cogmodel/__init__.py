"""Does a neural network read language hierarchically, as people do?"""

from cogmodel.api import (
    build_report,
    estimate_power,
    export_data,
    load_results,
    simulate_participants,
    write_report,
)
from stimuli.io.errors import InputError

__all__ = [
    "InputError",
    "build_report",
    "estimate_power",
    "export_data",
    "load_results",
    "simulate_participants",
    "write_report",
]
