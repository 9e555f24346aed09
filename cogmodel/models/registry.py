"""The recurrent cells that encoders and decoders can be made of. Reading this needs no torch."""

from pkgutil import resolve_name
from typing import Any, NamedTuple


class CellType(NamedTuple):
    """All that the commands, the engines and the report know of a cell."""

    definition: str
    """Its subclass of `cells.Cell`, as ``module:Class``."""
    kernel: str | None = None
    """The constant in `training.kernels.seq2seq.cells` that computes it, or None for torch."""
    in_paper: bool = False
    """Whether McCoy et al. (2020) have it."""

    def load(self) -> Any:
        """Import the class, and with it torch."""
        return resolve_name(self.definition)


CELLS = {
    "SRN": CellType("cogmodel.models.cells:SRN", "SRN", in_paper=True),
    "GRU": CellType("cogmodel.models.cells:GRU", "GRU", in_paper=True),
    "LSTM": CellType("cogmodel.models.cells:LSTM", "LSTM", in_paper=True),
    "SquashedLSTM": CellType("cogmodel.models.cells:SquashedLSTM", "SQUASHED_LSTM", in_paper=True),
    "UnsquashedGRU": CellType(
        "cogmodel.models.cells:UnsquashedGRU", "UNSQUASHED_GRU", in_paper=True
    ),
    "ONLSTM": CellType("cogmodel.models.cells:ONLSTM", "ON_LSTM", in_paper=True),
}
"""By the name that `--encoder` and `--decoder` take."""
