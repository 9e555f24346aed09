"""The 4-layer Transformer language model on one core, against its own arithmetic.

The baseline of an update is the model as one would first write it, from torch's layers. All take
the same batches of eight sentences. On an idle computer:  python -m benchmarks.transformer_speed
"""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from benchmarks.counting import Counter
from benchmarks.limits import Products, products_loops
from benchmarks.sizes import sized
from benchmarks.stacks import KERNELS
from benchmarks.timing import milliseconds_per_update, use_one_core_fairly
from cogmodel.models.architecture import DROPOUT, HEADS
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.seq2seq.run import Simulation
from cogmodel.seq2seq.trainers import trainer_for
from cogmodel.training.engines import Engine
from cogmodel.training.kernels.bfloat16 import IN_HARDWARE
from stimuli.syntax.tasks import Sizes, generate

LAYERS, SIZE = sized((4, 128), (1, 8))
UPDATES = sized({128: 200, 512: 40}, {8: 1})
"""By width. So many are timed at once, with the loading and storing of the weights."""
BATCHES, ROUNDS = sized(20, 1), 5
DECODED, WORDS = sized((500, 12), (5, 2))
TORCH = Engine("torch", "cpu")
TORCH_HAS_BFLOAT16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
"""Without it, torch takes over ten times as long, and is left out."""

Loop = Callable[[int], None]


def long_training(size: int = SIZE, sizes: Sizes | None = None) -> Simulation:
    """The settings of examples/long_training.py."""
    condition = Condition.as_in_paper(
        task="question", objective="lm", decoder="Transformer", layers=LAYERS, hidden_size=size,
        batch_size=8, lr=0.0001,
    )  # fmt: skip
    corpus = Corpus(generate("question", 0, sizes or Sizes(3_000, DECODED, 10, 10)), (None, None))
    return Simulation(condition, corpus, 0, Path())


def our_loop(simulation: Simulation, engine: Engine, runs: int = 1, **settings: str) -> Loop:
    trainer = simulation.trainer(engine)
    stack, examples = list(map(simulation.start, range(runs))), simulation.corpus.splits["train"]
    # Each run has its own batches, so that a stack is padded to its longest, as in training.
    draws = [d._replace(batches=d.batches[:BATCHES]) for d in map(simulation.draws, range(runs))]
    training = replace(simulation.training, **settings)

    def update(count: int) -> None:
        trainer.advance(stack, draws, examples, training, count, lambda _: None)

    return update


def decoding_loop(simulation: Simulation, engine: Engine) -> Loop:
    """A check's decoding. No sentence ends early, so both engines write equally many words."""
    corpus, weights = simulation.corpus, simulation.start(0).weights
    trainer = trainer_for(engine, simulation.architecture, np.zeros_like(corpus.vocabulary.is_end))

    def decode(count: int) -> None:
        for _ in range(count):
            trainer.decode([weights], corpus.splits["dev"], WORDS)

    return decode


def plain_loop(simulation: Simulation) -> Loop:
    words, (source, target) = simulation.architecture.words, simulation.corpus.splits["train"]
    size = simulation.architecture.hidden_size
    layer = nn.TransformerEncoderLayer(size, HEADS, 4 * size, 0, batch_first=True, norm_first=True)
    layer.dropout1 = layer.dropout2 = nn.Dropout(DROPOUT)  # only where ours has it
    reader = nn.TransformerEncoder(layer, LAYERS, nn.LayerNorm(size), enable_nested_tensor=False)
    model = nn.ModuleList([nn.Embedding(words, size), reader, nn.Linear(size, words)])
    optimizer = torch.optim.Adam(model.parameters(), simulation.training.lr, fused=True)
    batches = []
    for rows in simulation.draws(0).batches[:BATCHES]:
        sides = [side.tokens[rows, : side.lengths[rows].max()] for side in (source, target)]
        batches.append(torch.tensor(np.hstack(sides)).long())

    def update(count: int) -> None:
        for n in range(count):
            labels = batches[n % BATCHES]
            optimizer.zero_grad()
            x = model[0](nn.functional.pad(labels[:, :-1], (1, 0)))
            x = reader(
                x, nn.Transformer.generate_square_subsequent_mask(x.shape[1]), is_causal=True
            )
            nn.functional.cross_entropy(model[2](x).flatten(0, 1), labels.flatten()).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()

    return update


def operations(update: Loop) -> int:
    """Of one update, without those of loading and storing the stack."""
    counts = []
    for updates in (1, 1, 2):
        with Counter() as counter:
            update(updates)
        counts.append(counter.operations)
    return counts[2] - counts[1]


def print_times(title: str, loops: dict[str, Loop], baseline: str, turns: int, count: int) -> None:
    """The limit is that of the torch engine's products in its first turns, in float32."""
    with Products() as products:
        loops["torch engine"](turns)
    alone = "products alone, in torch", "products alone, in the kernels"
    loops = dict(zip(alone, products_loops(products.shapes, turns), strict=True)) | loops
    measured = milliseconds_per_update([(loop, count) for loop in loops.values()], ROUNDS)
    times = dict(zip(loops, measured, strict=True))
    limit = min(times[name] for name in alone)
    print(f"| {title} | ms | share of float32's limit | speed-up |\n|---|--:|--:|--:|")
    for name, own in times.items():
        print(f"| {name} | {own:.1f} | {limit / own:.0%} | {times[baseline] / own:.2f} |")
    arithmetic = 2 * sum(map(math.prod, products.shapes)) / turns
    print(f"\nAt the limit, the core does {arithmetic / limit / 1e6:.0f} GFLOPS.\n", flush=True)


def main() -> None:
    use_one_core_fairly()
    print(f"The kernels multiply bfloat16 in {'hardware' if IN_HARDWARE else 'float32'}.\n")
    for size, updates in UPDATES.items():
        simulation = long_training(size)
        loops = {
            "plain torch": plain_loop(simulation),
            "torch engine": our_loop(simulation, TORCH),
            "kernel": our_loop(simulation, KERNELS),
            "kernel, bfloat16": our_loop(simulation, KERNELS, precision="bfloat16"),
        }
        if TORCH_HAS_BFLOAT16:
            loops["torch engine, bfloat16"] = our_loop(simulation, TORCH, precision="bfloat16")
        print_times(f"an update at width {size}", loops, "plain torch", BATCHES, updates)

    simulation = long_training()
    loops = {
        "torch engine": decoding_loop(simulation, TORCH),
        "kernel": decoding_loop(simulation, KERNELS),
    }
    print_times(f"decoding {DECODED} sentences", loops, "torch engine", 1, 1)

    print("| runs in the stack | operations per update |\n|--:|--:|")
    for runs in (1, 2, 10):
        print(f"| {runs} | {operations(our_loop(simulation, TORCH, runs))} |")


if __name__ == "__main__":
    main()
