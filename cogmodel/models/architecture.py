"""What decides the shape of a seq2seq model. Reading this needs no torch."""

from dataclasses import dataclass

from cogmodel.models.registry import CELLS
from stimuli.io.errors import InputError, check_choice, check_whole_number

TREE, TRANSFORMER = "Tree", "Transformer"
LM_UNITS = ("GRU", "LSTM", TRANSFORMER)
OWN = "own_"
"""Starts the name of a researcher's class, where that stands for the encoder and the decoder."""
SEQ2SEQ, LM = OBJECTIVES = ("seq2seq", "lm")
ATTENTIONS = ("none", "location", "content")
LEAST_SLOTS = 20
DROPOUT = 0.1
HEADS = 4
GIVEN_THE_TREE = "A tree decoder is given the target's tree, so it knows the right answer's shape."


def units() -> list[str]:
    """What an encoder or decoder can be. All but the Transformer pair freely."""
    return [*CELLS, TREE, TRANSFORMER]


def is_in_paper(unit: str) -> bool:
    """Whether McCoy et al. (2020) have this encoder or decoder."""
    return unit == TREE or (unit in CELLS and CELLS[unit].in_paper)


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """Embeddings have the hidden size. Attention ranges over `slots` input positions.

    A language model has the encoder `none`.
    """

    encoder: str
    decoder: str
    attention: str = "none"
    hidden_size: int = 256
    objective: str = SEQ2SEQ
    layers: int = 1
    words: int = 1
    slots: int = LEAST_SLOTS

    def __post_init__(self) -> None:
        check_choice("objective", self.objective, OBJECTIVES)
        check_choice("attention", self.attention, ATTENTIONS)
        check_whole_number("the hidden size", self.hidden_size, 1, 2048)
        check_whole_number("the number of layers", self.layers, 1, 24)
        if self.objective == LM and not self.own:
            check_choice("decoder for a language model", self.decoder, LM_UNITS)
        elif not self.own:
            check_choice("encoder", self.encoder, units())
            check_choice("decoder", self.decoder, units())
            if (self.encoder == TRANSFORMER) != (self.decoder == TRANSFORMER):
                raise InputError(
                    "a Transformer pairs only with a Transformer. Use it on both sides."
                )
        if self.decoder == TRANSFORMER and self.hidden_size % HEADS:
            raise InputError(f"a Transformer has {HEADS} heads. Use a multiple of that for --hs.")
        if self.of_cells and self.layers > 1:
            raise InputError("recurrent and tree encoders have one layer. Drop --layers.")
        if TREE in (self.encoder, self.decoder) and self.attention != "none":
            raise InputError("a tree encoder or decoder takes no attention. Use --attention none.")
        if not self.of_cells and self.attention != "none":
            raise InputError(
                "only recurrent encoder-decoders have a choice of attention. Drop --attention."
            )

    @property
    def own(self) -> bool:
        """Whether the model is a researcher's."""
        return str(self.decoder).startswith(OWN)

    @property
    def of_cells(self) -> bool:
        """Whether it is a `Seq2Seq` of cells or trees. Other models are plain torch modules."""
        return self.objective == SEQ2SEQ and self.decoder != TRANSFORMER and not self.own

    @property
    def in_paper(self) -> bool:
        """Whether McCoy et al. (2020) have this kind of model."""
        return self.of_cells and is_in_paper(self.encoder) and is_in_paper(self.decoder)

    @property
    def has_kernel(self) -> bool:
        """Whether the numba engine can compute it."""
        if self.decoder == TRANSFORMER:
            return True
        sides = self.encoder, self.decoder
        return self.of_cells and all(unit == TREE or CELLS[unit].kernel for unit in sides)

    def trees(self, parse_strategy: str) -> tuple[str | None, str | None]:
        """How inputs and targets get their trees; None for a side that needs none."""
        source, target = (
            parse_strategy if u == TREE else None for u in (self.encoder, self.decoder)
        )
        return source, target
