"""Public data sets of real participants, each from its authors' files to a report."""

from simulations.datasets.api import reproduce

__all__ = ["reproduce"]
