"""264 real people and four language models choose between "is" and "are".

The answers are those of Linzen and Leonard (2018). This needs the lm extra, and downloads 1.5 GB:

    git clone https://github.com/jhupsycholing/RNNvsHumanSyntax
    python examples/agreement_attraction.py RNNvsHumanSyntax/human_behavioral_data
"""

import sys
from pathlib import Path

import pandas as pd

from cogmodel import write_report
from simulations.pretrained import simulate

MODELS = [
    "distilbert/distilgpt2",
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "distilbert/distilbert-base-uncased",
]
EXPERIMENTS = {"people, RSVP": "SPEEDED_RSVP.csv", "people, self-paced": "SPEEDED_SPR.csv"}


def item_list(trials):
    """The files have the preambles but not the verbs. A filler ends in its subject."""
    rows = trials.drop_duplicates("Preamble").sort_values(["Item", "Condition"])
    plural_filler = (rows["Condition"] == "filler") & rows["Preamble"].str.endswith(("s", "men"))
    plural = (rows["Matrix_num"] == "p") | plural_filler
    return pd.DataFrame(
        {
            "item": rows["Item"],
            "condition": rows["Condition"],
            "context": rows["Preamble"],
            "target": plural.map({True: "are", False: "is"}),
            "rival": plural.map({True: "is", False: "are"}),
            "subject": rows["Matrix_num"].map({"s": "singular", "p": "plural"}),
            "attractor": rows["Match"].map({"1": "match", "0": "mismatch"}),
            "modifier": rows["phrase_type"].map({"prep": "PP", "rel": "RC"}),
        }
    )


def main(folder, out=Path("results/attraction"), models=MODELS, mixed_model=False):
    trials = pd.concat(
        pd.read_csv(Path(folder, file)).assign(group=group) for group, file in EXPERIMENTS.items()
    )
    # The files hold recruitment IDs, which people.csv and agents.csv would repeat.
    trials["participant"] = pd.factorize(trials.pop("ID"))[0] + 1
    out.mkdir(parents=True, exist_ok=True)
    trials.to_csv(out / "people.csv", index=False)
    item_list(trials).to_csv(out / "items.csv", index=False)

    simulate(models, task="choice", items=out / "items.csv", out=out / "models")
    return write_report(
        [out / "people.csv", out / "models"],
        out=out / "report",
        title="Agreement attraction in people and language models",
        description="People read the start of a sentence, such as “The key to the cabinets”, and "
        "chose the verb that agrees with its subject (Linzen & Leonard, 2018). An attractor is a "
        "later noun, whose number matches the subject's or not.",
        items=out / "items.csv",
        columns={"context": "Preamble"},
        factors=["subject=singular,plural", "attractor", "modifier"],
        mixed_model=mixed_model,
        min_accuracy=0.8,  # the authors' criterion
        min_rt=0,
        rt_unit="ms",
    )


if __name__ == "__main__":
    print(main(sys.argv[1]))
