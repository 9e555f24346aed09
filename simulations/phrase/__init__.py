"""The *second blue ball* simulations of Coopmans et al. (2021)."""

from simulations.phrase.api import simulate
from simulations.phrase.loading import load_model

__all__ = ["load_model", "simulate"]
