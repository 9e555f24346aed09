"""Scoring 2,000 minimal pairs with distilgpt2, against minicons on the same cores.

The pairs are evenly spaced through the lists that are named, such as all of BLiMP's files.
minicons gets its sentences sorted by length, so that it pads little. Both have the model in memory
before the clock starts. Only pairs that end in punctuation are taken, so that both compute the same
number: a choice that ends in a word also has the probability of that word's end. Run it on an idle
computer:

    python -m benchmarks.choice_speed blimp/data/*.jsonl
"""

import argparse
import os
import sys
import time

import numpy as np
import torch
from minicons.scorer import IncrementalLMScorer
from scipy.special import expit

from benchmarks.limits import arithmetic_of, limit_in_milliseconds
from benchmarks.sizes import sized
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.scoring import choice_rows
from stimuli import InputError
from stimuli.choice import Item, ItemList, read_list
from stimuli.spelling import ends_in_open_word

MODEL = "distilbert/distilgpt2"


def pairs(files: list[str], count: int) -> ItemList:
    items: list[Item] = []
    for file in files:
        try:
            items += read_list(file)
        except InputError as error:
            print(f"Left out: {error}", file=sys.stderr)
    items = [i for i in items if not any(map(ends_in_open_word, (i.target, i.rival)))]
    places = np.linspace(0, len(items) - 1, min(count, len(items))).astype(int)
    return ItemList([items[place] for place in places], "pairs")


def with_minicons(scorer: IncrementalLMScorer, items: ItemList, batch_size: int) -> np.ndarray:
    texts = [item.continued(choice) for item in items for choice in (item.target, item.rival)]
    order = np.argsort([len(tokens) for tokens in scorer.tokenizer(texts).input_ids])
    logs = np.empty(len(texts))
    for batch in np.split(order, range(batch_size, len(order), batch_size)):
        logs[batch] = scorer.sequence_score(
            [texts[n] for n in batch], reduction=lambda own: own.sum().item(), bos_token=True
        )
    return logs


def with_cogmodel(model: LanguageModel, items: ItemList) -> np.ndarray:
    return model.log_probabilities(choice_rows(model.files, items).rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["question"])
    parser.add_argument("--pairs", type=int, default=sized(2_000, 8))
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--batch-size", type=int, default=16, help="of minicons")
    options = parser.parse_args()
    torch.set_num_threads(options.cores)
    items = pairs(options.files, options.pairs)
    scorer, model = IncrementalLMScorer(MODEL, "cpu"), LanguageModel(MODEL)
    ways = {
        "minicons": lambda some: with_minicons(scorer, some, options.batch_size),
        "cogmodel": lambda some: with_cogmodel(model, some),
    }

    seconds, p_target = {}, {}
    for name, score in ways.items():
        score(ItemList(items.items[:8], "warm-up"))
        start = time.perf_counter()
        logs = score(items)
        seconds[name] = time.perf_counter() - start
        p_target[name] = expit(logs[::2] - logs[1::2])
    difference = np.abs(p_target["cogmodel"] - p_target["minicons"]).max()
    print("| pairs | minicons, s | cogmodel, s | speed-up | largest difference in `p_target` |")
    print("|--:|--:|--:|--:|--:|")
    print(
        f"| {len(items):,} | {seconds['minicons']:.1f} | {seconds['cogmodel']:.1f} "
        f"| {seconds['minicons'] / seconds['cogmodel']:.2f} | {difference:.0e} |"
    )
    limit = limit_in_milliseconds(arithmetic_of(ways["cogmodel"], items)) / 1000
    print(f"\nThe limit is {limit:.1f} s, or {limit / seconds['cogmodel']:.0%} of our time.")
    if difference > 1e-4:
        sys.exit("The probabilities differ.")


if __name__ == "__main__":
    main()
