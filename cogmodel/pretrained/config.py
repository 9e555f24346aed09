"""What a pretrained model is asked to do."""

import re
from dataclasses import dataclass
from pathlib import Path

FULL_PRECISION = "float32"
PRECISIONS = (FULL_PRECISION, "bfloat16", "float16")


@dataclass(frozen=True)
class Condition:
    """A model, by its Hugging Face name or its folder, on one task."""

    source: str
    task: str
    precision: str = FULL_PRECISION
    revision: str | None = None
    """A branch, tag or commit on Hugging Face, such as a checkpoint from the model's training."""

    @property
    def model(self) -> str:
        """The end of the model's name or path. A revision or half precision is another model."""
        half = None if self.precision == FULL_PRECISION else self.precision
        parts = filter(None, (Path(self.source).resolve().name, self.revision, half))
        return "-".join(re.sub(r"[^\w.-]+", "_", part)[:80] for part in parts)

    @property
    def stored(self) -> dict[str, str]:
        """What a manifest says of the model under any task."""
        return {"model": self.model} | ({"revision": self.revision} if self.revision else {})

    @property
    def name(self) -> str:
        return f"{self.task}-{self.model}"
