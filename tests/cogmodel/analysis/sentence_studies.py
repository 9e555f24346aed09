"""Simulated readers and raters, and folders of made-up surprisals."""

import numpy as np
import pandas as pd

from cogmodel.runs import choices, surprisals
from cogmodel.runs.surprisals import SentenceScores
from stimuli.reading import read_sentences

WORDS = ["a", "the", "old", "cat", "seldom", "window", "believed", "it", "mountain", "of", "ran"]
WORDS += ["yellow", "extraordinary", "we", "owl"]
LENGTH, CRITICAL = 8, 4
SLOPES = np.array([3.0, 2.0, 1.0])
"""Milliseconds for each bit of a word, and of the two before it."""


def sentence_list(rng, items=8, fillers=10, conditions=("easy", "hard")):
    """An item's versions differ in their first word."""
    rows = []
    for item in range(items + fillers):
        rest = " ".join(rng.choice(WORDS, LENGTH - 1))
        if item < items:
            rows += [(f"{c} {rest}", str(item), c, str(CRITICAL)) for c in conditions]
        else:
            rows.append((f"so {rest}", str(item), "filler", ""))
    return pd.DataFrame(rows, columns=["sentence", "item", "condition", "critical"])


def made_up_bits(rng, listed, extra=4):
    """(sentences, words). A hard sentence's critical word has some `extra`."""
    bits = rng.uniform(1, 12, (len(listed), LENGTH))
    bits[listed["condition"] == "hard", CRITICAL - 1] += extra
    return bits


def stored(out, listed, models, kind=choices.PRETRAINED):
    """`models` has each one's runs, and a run the bits of each sentence's words."""
    about = {"scoring": "Given.", "parameters": 1, "precision": "float32"}
    about |= {choices.TRAINING_CHECKED: True, "scoring_version": 10**6}
    conditions = {name: about | {"model": name} for name in models}
    folder = surprisals.prepare_folder(
        out, read_sentences(listed), kind=kind, conditions=conditions, sources={}, hashes={}
    )
    for name, runs in models.items():
        for run, bits in enumerate(runs, start=1):
            logs = [[-np.log(2) * b for b in words] for words in bits]
            folder.store(name, run, surprisals.record([SentenceScores(sum(w), w) for w in logs]))
    return out


def shown(listed, count, group):
    """Each person's sentences in a Latin square, with their `text`: the row in the list."""
    listed = listed.reset_index(drop=True)
    versions = listed.groupby("item")
    number, version, size = (
        versions.ngroup(),
        versions.cumcount(),
        versions["item"].transform("size"),
    )
    people = [
        listed[(person + number) % size == version].assign(participant=f"{group}{person}")
        for person in range(count)
    ]
    return pd.concat(people).reset_index(names="text").assign(group=group, simulated=1)


def readers(rng, listed, bits, count, group="a", effect=0.0, noise=30.0):
    """Times follow the bits. A hard sentence's critical word takes `effect` ms on top of that."""
    rows = shown(listed, count, group).merge(
        pd.DataFrame({"position": range(1, LENGTH + 1)}), how="cross"
    )
    expected = np.array([np.convolve(words, SLOPES)[:LENGTH] for words in bits])
    rows["rt"] = (
        300 + expected[rows["text"], rows["position"] - 1] + rng.normal(0, noise, len(rows))
    )
    rows["rt"] += effect * ((rows["condition"] == "hard") & (rows["position"] == CRITICAL))
    return rows.assign(rt=rows["rt"] / 1000, question_correct=1).drop(columns="text")


def raters(rng, listed, bits, count, group="a"):
    """From 1 to 7. Each person uses the scale in their own way."""
    rows = shown(listed, count, group)
    person = pd.factorize(rows["participant"])[0]
    quality = -(bits.sum(axis=1) - bits.sum(axis=1).mean()) / bits.sum(axis=1).std()
    felt = rng.uniform(0.7, 1.5, count)[person] * (
        quality[rows["text"]] + rng.normal(0, 0.7, len(rows))
    )
    rating = np.clip(np.round(rng.uniform(3, 5, count)[person] + felt), 1, 7).astype(int)
    return rows.assign(rating=rating, question_correct=1).drop(columns="text")
