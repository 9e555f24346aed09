"""The *second blue ball* simulations of Coopmans et al. (2021)."""

from simulations.phrase.api import simulate

__all__ = ["simulate"]
