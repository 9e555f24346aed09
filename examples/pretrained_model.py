"""A pretrained language model as a participant. It needs the lm extra, and downloads 350 MB."""

from simulations.pretrained import simulate


def main(**options):
    return simulate("distilbert/distilgpt2", **options)


if __name__ == "__main__":
    print(main())
