"""Random streams that depend only on what they are for."""

import hashlib
import json


def derive_seed(seed: int, *purpose: str | int) -> int:
    """The seed of one stream, for example `derive_seed(0, condition, run, "init")`.

    No stream depends on which other runs exist or in which order they are trained.
    """
    return int(fingerprint(json.dumps([seed, *purpose]).encode()), 16)


def fingerprint(content: bytes) -> str:
    """A short hash that tells whether two things are the same."""
    return hashlib.sha256(content).hexdigest()[:16]
