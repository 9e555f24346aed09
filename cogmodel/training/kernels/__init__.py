"""Compiled CPU kernels, written in Python for numba."""
