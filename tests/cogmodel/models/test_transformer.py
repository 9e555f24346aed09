import pytest
import torch
from torch import nn

from cogmodel.models.language_models import RecurrentLM, TransformerLM
from cogmodel.models.transformer import Block, Encoded, TransformerSeq2Seq


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def copy_attention(ours, theirs):
    for part in ("weight", "bias"):
        both = torch.cat([getattr(ours.query, part), getattr(ours.key_value, part)])
        getattr(theirs, f"in_proj_{part}").data = both
    theirs.out_proj.load_state_dict(ours.output.state_dict())


@pytest.mark.parametrize("decoder", [False, True])
def test_a_block_is_torchs_layer(decoder):
    ours = Block(8, cross_attention=decoder).eval()
    layer = nn.TransformerDecoderLayer if decoder else nn.TransformerEncoderLayer
    theirs = layer(8, 4, 32, batch_first=True, norm_first=True).eval()
    theirs.linear1, _, theirs.linear2 = ours.feed
    copy_attention(ours.self_attention, theirs.self_attn)
    x, source, others = torch.randn(2, 5, 8), torch.randn(2, 7, 8), []
    mask = torch.zeros(5, 5)
    if decoder:
        copy_attention(ours.cross, theirs.multihead_attn)
        mask = nn.Transformer.generate_square_subsequent_mask(5)
        others = [source, mask]
    torch.testing.assert_close(
        ours(x, mask, Encoded(source, torch.zeros(5, 7)), {}), theirs(x, *others)
    )


@pytest.mark.parametrize(
    ("kind", "unit"),
    [
        (TransformerSeq2Seq, []),
        (TransformerLM, []),
        (RecurrentLM, ["GRU"]),
        (RecurrentLM, ["LSTM"]),
    ],
)
def test_reading_in_parts_is_reading_at_once(kind, unit):
    model, words, cache = kind(11, 8, 2, *unit).eval(), torch.randint(11, (2, 7)), {}
    source = [torch.randint(11, (2, 4))] if kind is TransformerSeq2Seq else []
    parts = [model(*source, part, cache) for part in words.split([3, 1, 1, 2], dim=1)]
    torch.testing.assert_close(torch.cat(parts, dim=1), model(*source, words))
