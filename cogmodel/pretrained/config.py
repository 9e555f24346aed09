"""What a pretrained model is asked to do."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Condition:
    """A model, by its Hugging Face name or its folder, on one task."""

    source: str
    task: str

    @property
    def model(self) -> str:
        """The last part of the model's name or path."""
        return re.sub(r"[^\w.-]+", "_", Path(self.source).resolve().name)[:80]

    @property
    def name(self) -> str:
        return f"{self.task}-{self.model}"
