"""Does the 4 x 128 Transformer language model learn its task as well in bfloat16 as in float32?

Each run is trained in both, from the same weights and with the same batches and dropout. It takes
about ten minutes:  python -m benchmarks.precision
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.sizes import sized
from benchmarks.stacks import KERNELS
from benchmarks.transformer_speed import long_training
from cogmodel.seq2seq.config import PRECISIONS
from cogmodel.seq2seq.run import Simulation
from stimuli.syntax.tasks import Sizes

RUNS = sized((1, 2, 3), (1,))
UPDATES, CHECK_EVERY = sized((6_000, 3_000), (2, 1))
SIZES = sized(Sizes(100_000, 1_000, 10, 10), Sizes(50, 5, 5, 5))


def main() -> None:
    task = long_training(sizes=SIZES)
    print("| run | precision | updates | loss | dev, full sentence |\n|--:|---|--:|--:|--:|")
    for run in RUNS:
        for precision in PRECISIONS:
            with TemporaryDirectory() as folder:
                simulation = Simulation(task.condition, task.corpus, 0, Path(folder))
                length = {"updates": UPDATES, "check_every": CHECK_EVERY}
                simulation.training = replace(task.training, precision=precision, **length)
                ((_, record),) = simulation.run([run], KERNELS, lambda _: None)
            for check in record.info["checks"]:
                cells = f"{check['updates']:,} | {check['loss']:.4f} | {check['dev_full']:.3f}"
                print(f"| {run} | {precision} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
