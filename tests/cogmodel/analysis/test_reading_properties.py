"""What holds of reading for any design: seeded random studies, laid out in files in any way."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.options import Options
from cogmodel.analysis.responses.exclusions import apply_exclusions
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.tasks import PARADIGMS

SEEDS = range(12)
SELECTIONS = [{}, {"level": "l0"}, {"condition": "c1"}, {"group": "young", "level": "l1"}]
TRIAL = ["group", "participant", "session", "context", "rt"]


def random_study(rng):
    """Lists, groups, sessions, timeouts, dropouts, repeats, practice, blanks and other screens."""
    versions, items, fillers = rng.integers(2, 5), rng.integers(6, 10), rng.choice([0, 4])
    rows = []
    for number in range(3 * versions):
        texts = [("", "practice", "Warming up", "")]
        for item in range(items):
            version = (item + number) % versions
            texts.append(
                (item + 1, f"c{version}", f"Noun {item} form {version}", f"l{version % 2}")
            )
        texts += [(100 + n, "filler", f"Filler {n}", "") for n in range(fillers)]
        texts += [texts[n] for n in rng.choice(range(1, items), rng.integers(3), replace=False)]
        shown = len(texts) if number < 2 * versions else rng.integers(1, len(texts) + 1)
        group, skill = ["young", "old"][number % 3 == 2], rng.choice([0.5, 0.95])
        who = {"participant": f"p{number}", "group": group, "site": "here"}
        for session in range(1, rng.integers(2, 4)):
            rows.append(who | {"session": session, "response": "space"})
            for item, condition, context, level in texts[:shown]:
                response = rng.choice(["is", "are", ""], p=[0.9 * skill, 0.9 - 0.9 * skill, 0.1])
                rows.append(
                    who
                    | {"session": session, "context": context, "target": "is", "rival": "are"}
                    | {"item": str(item), "condition": condition, "level": level}
                    | {"response": response, "rt": rng.lognormal(-0.5, 0.7) if response else None}
                )
    table = pd.DataFrame(rows)
    table.loc[2, rng.choice(["item", "condition"])] = ""
    table["group"] = table["group"].mask(rng.random(len(table)) < 0.1, table["group"].str.upper())
    return table


def laid_out(table, rng, folder):
    """Shuffled rows over some files, each joined from parts with their own order of columns."""
    table = table.sample(frac=1, random_state=rng)
    paths = []
    for file, rows in table.groupby(rng.integers(rng.integers(1, 5), size=len(table)), sort=False):
        paths.append(folder / f"{file}.csv")
        parts = [
            part[rng.permutation(table.columns)].to_csv(index=False, lineterminator="\n")
            for _, part in rows.groupby(rng.integers(2, size=len(rows)))
        ]
        paths[-1].write_text(rng.choice(["", "\n"]).join(part.rstrip("\n") for part in parts))
    return paths


def analysed(paths, select):
    found = read_responses(paths, TableReader(PARADIGMS, factors=["level"], select=select))[CHOICE]
    return found, apply_exclusions(found.trials, CHOICE, Options())


def in_order(table, keys):
    return table.drop(columns=["file", "row"], errors="ignore").sort_values(keys, ignore_index=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_order_files_and_ids_change_nothing(tmp_path, seed):
    rng, select = np.random.default_rng(seed), SELECTIONS[seed % len(SELECTIONS)]
    table = random_study(rng)
    table.to_csv(tmp_path / "plain.csv", index=False)
    plain, plain_people = analysed([tmp_path / "plain.csv"], select)

    names = table["participant"].unique()
    spellings = ["{}", "00{}", "Zoë {}", "{}.0x", "5e{}"]
    new = {name: rng.choice(spellings).format(n) for n, name in enumerate(rng.permutation(names))}
    renamed = table.assign(participant=table["participant"].map(new))
    found, people = analysed(laid_out(renamed, rng, tmp_path), select)

    assert (found.account.passed_over, found.account.notes) == (
        plain.account.passed_over,
        plain.account.notes,
    )
    for part, keys in [("trials", TRIAL), ("participants", TRIAL[:2])]:
        expected = getattr(plain_people, part)
        expected = expected.assign(participant=expected["participant"].map(new))
        pd.testing.assert_frame_equal(
            in_order(getattr(people, part), keys), in_order(expected, keys)
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_every_row_is_analysed_or_counted_once(tmp_path, seed):
    rng, select = np.random.default_rng([1, seed]), SELECTIONS[seed % len(SELECTIONS)]
    table = random_study(rng)
    found, people = analysed(laid_out(table, rng, tmp_path), select)

    fates = Counter(people.trials["dropped"]) + found.account.passed_over
    assert fates.total() == len(table)
    assert not people.trials.dropna(subset="rt").duplicated(TRIAL).any()
    assert 0 < fates[""] == len(people.kept)
    if not select:
        is_trial = table["context"].notna() & (table["condition"] != "practice")
        assert found.account.passed_over.total() == (~is_trial).sum()
        assert fates["timeout"] == (table.loc[is_trial, "response"] == "").sum()
