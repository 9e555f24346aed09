"""The sequence-to-sequence models of McCoy et al. (2020): any encoder with any decoder."""

from torch import Tensor, nn

from cogmodel.models.architecture import TREE, Architecture
from cogmodel.models.batch import Sentences, TrainingNoise
from cogmodel.models.sequential import SequentialDecoder, SequentialEncoder
from cogmodel.models.trees import TreeDecoder, TreeEncoder


class Seq2Seq(nn.Module):
    """A stack of runs of one architecture. `is_end` marks the words that end a sentence."""

    def __init__(self, runs: int, architecture: Architecture):
        super().__init__()
        encoder = TreeEncoder if architecture.encoder == TREE else SequentialEncoder
        decoder = TreeDecoder if architecture.decoder == TREE else SequentialDecoder
        self.encoder = encoder(runs, architecture)
        self.decoder = decoder(runs, architecture)

    def forward(
        self, source: Sentences, target: Sentences, noise: TrainingNoise, is_end: Tensor
    ) -> Tensor:
        """Each run's loss: cross-entropy summed over words and sentences."""
        logits, counted = self.decoder(self.encoder(source), target, noise, is_end)
        losses = nn.functional.cross_entropy(
            logits.flatten(0, -2), target.tokens.flatten(), reduction="none"
        )
        return losses.view_as(counted).where(counted, 0).sum(dim=(1, 2))

    def decode(self, source: Sentences, target: Sentences, is_end: Tensor, limit: int) -> Tensor:
        """Greedy outputs, (runs, batch, words), padded with -1."""
        return self.decoder.decode(self.encoder(source), target, is_end, limit)
