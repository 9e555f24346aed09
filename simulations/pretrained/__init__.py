"""Pretrained language models as participants."""

from simulations.pretrained.api import simulate

__all__ = ["simulate"]
