"""How much of a tree decoder's success comes from being given the right answer's tree?"""

from simulations.seq2seq import simulate


def main(**options):
    return simulate(task="question", encoder="Tree", decoder="Tree", **options)


if __name__ == "__main__":
    print(main())  # The control columns are its scores when given the linear rule's tree.
