"""The question formation and tense reinflection simulations of McCoy et al. (2020)."""

from simulations.seq2seq.api import choose, estimate, load_model, simulate

__all__ = ["choose", "estimate", "load_model", "simulate"]
