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

    @property
    def model(self) -> str:
        """The last part of the model's name or path. Half precision makes it another model."""
        name = re.sub(r"[^\w.-]+", "_", Path(self.source).resolve().name)[:80]
        return name if self.precision == FULL_PRECISION else f"{name}-{self.precision}"

    @property
    def name(self) -> str:
        return f"{self.task}-{self.model}"
