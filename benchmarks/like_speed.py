"""A model like each participant: a context that is read once, and a hundred LSTMs.

distilgpt2 has 30 training lines and 50 test items for each person, as in Culbertson and Adger
(2014). The baseline is our own scoring of a choice list, given one item at a time with the training
in its context, so it too reads that context only once for all of an item's options.

The LSTMs are those of simulated learners in the built-in study, against as many ordinary runs of
ambiguous training. Both times include reading, storing and the tables. Run it on an idle computer:

    python -m benchmarks.like_speed
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from benchmarks.sizes import sized
from cogmodel import simulate_participants
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.scoring import choice_rows, rows_after
from simulations.phrase import simulate
from stimuli.choice import Item, ItemList

MODEL = "distilbert/distilgpt2"
NOUNS = ("cups", "horses", "cherries", "lamps", "boxes", "keys", "ribbons", "shovels", "pears")
ADJECTIVES = ("blue", "wooden", "dirty", "striped", "furry", "purple")
NUMERALS = ("two", "three", "four", "five", "six", "ten")


def one_person(rng: Random) -> tuple[list[str], list[Item]]:
    lines, items = [], set[Item]()
    for _ in range(30):
        modifier, noun = rng.choice(ADJECTIVES + NUMERALS), rng.choice(NOUNS)
        lines.append(f"{modifier} {noun} = {noun} {modifier}")
    while len(items) < sized(50, 2):
        numeral, adjective, noun = map(rng.choice, (NUMERALS, ADJECTIVES, NOUNS))
        english = f"{numeral} {adjective} {noun}"
        orders = f"{noun} {adjective} {numeral}", f"{noun} {numeral} {adjective}"
        further = {"rival_2": english, "rival_3": f"{adjective} {numeral} {noun}"}
        items.add(Item(f"{english} =", *orders, further))
    return lines, sorted(items)


def reused(model: LanguageModel, lines: list[str], items: list[Item]) -> np.ndarray:
    return model.log_probabilities(rows_after(model.files, lines, items).rows)


def afresh(model: LanguageModel, lines: list[str], items: list[Item]) -> np.ndarray:
    logs = []
    for item in items:
        whole = Item("\n".join([*lines, item.context]), item.target, item.rival, item.columns)
        logs.append(model.log_probabilities(choice_rows(model.files, ItemList([whole], "")).rows))
    return np.concatenate(logs)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def contexts(people: int) -> None:
    model, studies = LanguageModel(MODEL), [one_person(Random(n)) for n in range(people)]
    reused(model, ["a warm-up"], studies[0][1][:1])
    slow, expected = timed(lambda: [afresh(model, *study) for study in studies])
    fast, found = timed(lambda: [reused(model, *study) for study in studies])
    shares = [torch.tensor(np.reshape(logs, (-1, 4))).softmax(dim=1) for logs in (expected, found)]
    difference = float((shares[0] - shares[1]).abs().max())
    print("| people | afresh, s | reused, s | speed-up | largest difference in a probability |")
    print("|--:|--:|--:|--:|--:|")
    print(f"| {people} | {slow:.1f} | {fast:.1f} | {slow / fast:.1f} | {difference:.0e} |\n")
    if difference > 1e-4:
        sys.exit("The probabilities differ.")


def networks(people: int, cores: int) -> None:
    table = simulate_participants("learning", participants=people)
    options = {"updates": sized(5000, 5), "jobs": cores, "quiet": True}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "people.csv")
        simulate("ambiguous", runs=1, out=folder / "warm-up", **options | {"updates": 1})
        usual, _ = timed(lambda: simulate("ambiguous", runs=people, out=folder / "a", **options))
        like, _ = timed(lambda: simulate(like=folder / "people.csv", out=folder / "b", **options))
    print("| runs | ordinary, s | like people, s | ratio |\n|--:|--:|--:|--:|")
    print(f"| {people} | {usual:.1f} | {like:.1f} | {like / usual:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--contexts", type=int, default=sized(3, 1))
    parser.add_argument("--runs", type=int, default=sized(100, 2))
    parser.add_argument("--cores", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.cores)
    contexts(options.contexts)
    networks(options.runs, options.cores)


if __name__ == "__main__":
    main()
