"""Does a Transformer language model turn hierarchical if it trains long after learning its task?

Murty et al. (2023) found that it does. Their models are four times as wide as these.
"""

from pathlib import Path

from matplotlib.figure import Figure

from simulations.seq2seq import simulate

MODEL = {"objective": "lm", "decoder": "Transformer", "layers": 4, "hidden_size": 128}
TRAINING = {"lr": 0.0001, "batch_size": 8, "updates": 30_000, "check_every": 3000, "runs": 3}
MURTY = {"question": {3000: 0.33, 30_000: 0.73}, "tense": {3000: 0.02, 30_000: 0.65}}
"""The mean gen accuracy in their released curves, by updates."""


def main(out="results/long-training", **options):
    for task in MURTY:
        results = simulate(task=task, out=out, **MODEL | TRAINING | options)
    draw(results).savefig(Path(out, "beside-murty.png"), dpi=200)
    return results


def draw(results):
    """A panel per task, with a line per run."""
    figure = Figure(figsize=(6.5, 2.8), layout="constrained")
    for axes, (task, published) in zip(figure.subplots(1, 2), MURTY.items(), strict=True):
        checks = results.curves[results.curves["condition"].str.startswith(task)]
        by_run = checks.pivot(index="updates", columns="run")
        dev = axes.plot(by_run["dev_full"], color="#0072b2", lw=1)
        gen = axes.plot(by_run["gen_key"], color="#e69f00", marker=".", lw=1)
        theirs = axes.plot(published.keys(), published.values(), "kD", markerfacecolor="white")
        axes.set(title=task, xlabel="Updates", ylabel="Accuracy", xlim=0, ylim=(-0.03, 1.03))
        axes.locator_params(axis="x", nbins=4)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.spines[["top", "right"]].set_visible(False)
    labels = ["dev: full sentence", "gen: key word", "gen: mean of Murty et al."]
    figure.legend([dev[0], gen[0], theirs[0]], labels, loc="outside upper center", ncols=3)
    return figure


if __name__ == "__main__":
    print(main())
