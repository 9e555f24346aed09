"""What decides the shape of a seq2seq model. Reading this needs no torch."""

from dataclasses import dataclass

from stimuli.errors import InputError, check_choice, check_whole_number

TREE = "Tree"
UNITS = ("SRN", "GRU", "LSTM", "SquashedLSTM", "UnsquashedGRU", "ONLSTM", TREE)
ATTENTIONS = ("none", "location", "content")
LEAST_SLOTS = 20
DROPOUT = 0.1
GIVEN_THE_TREE = "A tree decoder is given the target's tree, so it knows the right answer's shape."


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """Embeddings have the hidden size. Attention ranges over `slots` input positions."""

    encoder: str
    decoder: str
    attention: str = "none"
    hidden_size: int = 256
    words: int = 1
    slots: int = LEAST_SLOTS

    def __post_init__(self) -> None:
        check_choice("encoder", self.encoder, UNITS)
        check_choice("decoder", self.decoder, UNITS)
        check_choice("attention", self.attention, ATTENTIONS)
        check_whole_number("the hidden size", self.hidden_size, 1, 2048)
        if TREE in (self.encoder, self.decoder) and self.attention != "none":
            raise InputError("a tree encoder or decoder takes no attention. Use --attention none.")

    def trees(self, parse_strategy: str) -> tuple[str | None, str | None]:
        """How inputs and targets get their trees; None for a side that needs none."""
        source, target = (
            parse_strategy if u == TREE else None for u in (self.encoder, self.decoder)
        )
        return source, target
