"""Random numbers as hashes, so that torch and the kernels draw the same ones."""

from typing import Any

RANGE = 2**32


def scramble(x: Any) -> Any:
    """A 32-bit hash of 64-bit integers, in an array or a tensor. No product overflows."""
    bits = x & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 16)) * 0x21F0AAAD) & 0xFFFFFFFF
    bits = ((bits ^ (bits >> 15)) * 0x735A2D97) & 0xFFFFFFFF
    return bits ^ (bits >> 15)


def threshold(probability: float) -> int:
    """A hash is below this with the given probability."""
    return round(probability * RANGE)
