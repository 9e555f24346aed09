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
    by_clause = results.errors.query("table == 'first word by clause'")
    print(by_clause.pivot(index="row", columns="column", values="share").round(3))
