"""A small Transformer as an encoder-decoder and as a language model, and a GRU language model."""

from simulations.seq2seq import simulate

MODELS = [("seq2seq", "Transformer"), ("lm", "Transformer"), ("lm", "GRU")]


def main(hidden_size=64, updates=5000, out="results/objectives", **options):
    for objective, decoder in MODELS:
        results = simulate(
            task="question",
            objective=objective,
            decoder=decoder,
            hidden_size=hidden_size,
            updates=updates,
            out=out,
            **options,
        )
    return results


if __name__ == "__main__":
    print(main())
