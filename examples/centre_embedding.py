"""Does a tree model front the main auxiliary past two centre-embedded clauses?

`centre.toml` adds "the cat that my dog that the rat does fear does chase" to the grammar. No
code knows of it.
"""

from pathlib import Path

from simulations.seq2seq import simulate

GRAMMAR = Path(__file__).with_name("centre.toml")


def main(**options):
    return simulate(task="question", grammar=GRAMMAR, encoder="Tree", decoder="Tree", **options)


if __name__ == "__main__":
    results = main()
    print(results)
    print(results.errors.query("table == 'first word by clause' and column == 'main'"))
