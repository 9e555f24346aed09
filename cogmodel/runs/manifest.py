"""What a results folder says about how its runs were made."""

import json
import platform
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib import metadata
from typing import Any

from stimuli.io.errors import InputError

FORMAT_VERSION = 1
_LIBRARIES = ("cogmodel", "numpy", "numba", "torch", "gensim", "pandas", "scipy", "statsmodels")


def library_versions() -> dict[str, str]:
    """The versions that could change a result, of those libraries that are installed."""
    found = {name: version for name in _LIBRARIES if (version := _version(name))}
    return {"python": platform.python_version(), **found}


@cache  # It searches the disk, and every run asks.
def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """The contents of `manifest.json`, which docs/reference/formats.md describes."""

    format_version: int = FORMAT_VERSION
    task: str
    settings: dict[str, Any]
    conditions: dict[str, dict[str, Any]]
    sources: dict[str, str] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    published: list[dict[str, Any]] = field(default_factory=list)
    contrasts: dict[str, dict[str, Any]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=library_versions)
    engines: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_json(cls, content: bytes) -> "Manifest":
        try:
            fields = json.loads(content)
            if fields["format_version"] <= FORMAT_VERSION:
                return cls(**fields)
        except (ValueError, KeyError, TypeError):
            raise InputError(
                "the manifest is damaged. Restore it from a copy, or use another folder."
            ) from None
        raise InputError(
            f"the folder has format {fields['format_version']}, and this version of cogmodel "
            f"reads up to format {FORMAT_VERSION}. Upgrade cogmodel."
        )

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode() + b"\n"

    def extended(self, wanted: "Manifest") -> "Manifest":
        """This manifest with the wanted conditions added, unless their runs would not belong."""
        pairs = [({"task": self.task, **self.settings}, {"task": wanted.task, **wanted.settings})]
        pairs += [(old, wanted.conditions.get(name, {})) for name, old in self.conditions.items()]
        differences = list(
            dict.fromkeys(
                f"{name.replace('_', ' ')} is {old[name]} there and {new[name]} now"
                for old, new in json.loads(json.dumps(pairs))  # as stored: tuples become lists
                for name in old
                if old[name] != new.get(name, old[name])
            )
        )
        changed = [name for name, old in self.hashes.items() if wanted.hashes.get(name, old) != old]
        if not differences and changed:
            source = f" ({self.sources[changed[0]]})" if changed[0] in self.sources else ""
            differences = [f"its {changed[0]}{source} differ from the present ones"]
        if differences:
            raise InputError(
                f"this folder was made with other settings: {'; '.join(differences)}. "
                "Use the same settings, or another folder (--out)."
            )
        return replace(
            self,
            conditions=self.conditions | wanted.conditions,
            sources=wanted.sources | self.sources,
            hashes=self.hashes | wanted.hashes,
            contrasts=self.contrasts | wanted.contrasts,
        )
