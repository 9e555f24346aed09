"""Ambiguous training leaves the reading open. Which does each model take?"""

from simulations.phrase import simulate


def main(**options):
    return simulate("ambiguous", model=["lstm", "flat", "structured"], **options)


if __name__ == "__main__":
    print(main())
