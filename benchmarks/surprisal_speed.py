"""Each word's surprisal in a list of sentences with distilgpt2, against minicons on the same cores.

minicons gets its sentences sorted by length, so that it pads little, and corrects for word
boundaries too. It is only asked for its tokens' scores, which is quicker than for words. Both have
the model in memory before the clock starts. Run it on an idle computer:

    python -m benchmarks.surprisal_speed sentences.csv

minicons leaves the first word uncorrected, and the end of the text out of its boundaries. So the
two are compared on the words in between.
"""

import argparse
import os
import sys
import time

import numpy as np
import pandas as pd
import torch
from minicons.scorer import IncrementalLMScorer

from benchmarks.limits import arithmetic_of, limit_in_milliseconds
from benchmarks.sizes import sized
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.surprisal import sentence_scoring
from cogmodel.runs.surprisals import WHOLE
from stimuli.choice import read_list
from stimuli.reading import SentenceList, read_sentences

MODEL = "distilbert/distilgpt2"
SAME_BITS = 0.05


def with_minicons(scorer: IncrementalLMScorer, sentences: SentenceList, size: int) -> np.ndarray:
    texts = [sentence.text for sentence in sentences]
    encoded = scorer.tokenizer(texts).input_ids
    order = np.argsort([len(tokens) for tokens in encoded])
    found = {}
    for batch in np.split(order, range(size, len(order), size)):
        scores = scorer.compute_stats(
            scorer.prepare_text([texts[n] for n in batch], bos_token=True),
            base_two=True,
            bow_correction=True,
        )
        for n, bits in zip(batch, scores, strict=True):
            starts = [p for p, token in enumerate(encoded[n]) if scorer.bow_subwords[token]]
            found[n] = -np.add.reduceat(bits, [0, *starts])
    return np.concatenate([found[n] for n in range(len(texts))])


def with_cogmodel(model: LanguageModel, sentences: SentenceList) -> np.ndarray:
    scoring = sentence_scoring(model.files, sentences)
    answers = scoring.record(model.log_probabilities(scoring.rows)).answers
    return np.asarray(answers["surprisal"])[np.asarray(answers["position"]) != WHOLE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="by default, the built-in list of questions")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    parser.add_argument("--batch-size", type=int, default=32, help="of minicons")
    options = parser.parse_args()
    torch.set_num_threads(options.cores)
    questions = pd.DataFrame({"sentence": read_list("question").table()["target"]})
    listed = read_sentences(options.file or questions).items
    sentences = SentenceList(listed[: sized(len(listed), 8)], "sentences")
    scorer, model = IncrementalLMScorer(MODEL, "cpu"), LanguageModel(MODEL)
    ways = {
        "minicons": lambda some: with_minicons(scorer, some, options.batch_size),
        "cogmodel": lambda some: with_cogmodel(model, some),
    }

    seconds, bits = {}, {}
    for name, score in ways.items():
        score(SentenceList(listed[:8], "warm-up"))
        start = time.perf_counter()
        bits[name] = score(sentences)
        seconds[name] = time.perf_counter() - start
    inner = [0 < place < len(s.words) - 1 for s in sentences for place in range(len(s.words))]
    difference = np.abs(bits["cogmodel"] - bits["minicons"])[inner].max()
    print("| sentences | minicons, s | cogmodel, s | speed-up | largest difference, bits |")
    print("|--:|--:|--:|--:|--:|")
    print(
        f"| {len(sentences):,} | {seconds['minicons']:.1f} | {seconds['cogmodel']:.1f} "
        f"| {seconds['minicons'] / seconds['cogmodel']:.2f} | {difference:.0e} |"
    )
    limit = limit_in_milliseconds(arithmetic_of(ways["cogmodel"], sentences)) / 1000
    print(f"\nThe limit is {limit:.1f} s, or {limit / seconds['cogmodel']:.0%} of our time.")
    if difference > SAME_BITS:
        sys.exit("The surprisals differ.")


if __name__ == "__main__":
    main()
