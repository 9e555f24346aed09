"""A small Transformer as an encoder-decoder and as a language model, and a GRU language model."""

from simulations.seq2seq import simulate

MODELS = [
    {"objective": "seq2seq", "decoder": "Transformer", "hidden_size": 64, "updates": 2000},
    {"objective": "lm", "decoder": "Transformer", "hidden_size": 64, "updates": 2000},
    {"objective": "lm", "decoder": "GRU", "updates": 4000},
]


def main(out="results/objectives", **options):
    for model in MODELS:
        results = simulate(task="question", lr=0.003, out=out, **model | options)
    return results


if __name__ == "__main__":
    print(main())
