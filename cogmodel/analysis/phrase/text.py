"""Phrase results as text, for a terminal, a notebook and the report."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.phrase.labels import model_in_words, words_in_words
from cogmodel.analysis.phrase.tables import PhraseTables
from cogmodel.analysis.stats.verdicts import Verdict
from stimuli.languages.wording import Wording
from stimuli.phrase.designs import GENERALIZATIONS
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.trials import reading_name

_LANGUAGES = {"en": "English", "es": "Spanish", "nl": "Dutch"}
_VERDICTS = {
    Verdict.HIGHER: "above chance",
    Verdict.LOWER: "below chance",
    Verdict.NOT_SIGNIFICANT: "not above chance",
    Verdict.NO_OVERLAP: "no overlap, but not confirmed",
}


def describe(results: PhraseTables) -> list[str | pd.DataFrame]:
    """The means beside the published ones, and the tests against chance."""
    lines = [
        f"Percent of answers: mean (SD) over runs. Design: {results.manifest.settings['design']}.",
        *([input_in_words(results)] if results.own_world or results.language_entries else []),
        "",
        means_table(results),
        "",
        *_tests(results),
    ]
    lines += dict.fromkeys(filter(None, (unseen_note(results, c) for c in results.item_answers)))
    if note := published_note(results):
        lines.append(note)
    if source := results.manifest.sources.get("word vectors"):
        lines.append(f"Word vectors: {source}.")
    return lines


def input_in_words(results: PhraseTables) -> str:
    """What the models read, in which language and order, and what they could answer."""
    wording = Wording(**results.language_entries or {})
    example = max((trial.phrase for trial in sorted(results.items)), key=lambda p: len(p.words))
    language = _LANGUAGES.get(wording.code, f"the language of {wording.code}.toml")
    text = (
        f"A model read the words in {language} and in its order, as in "
        f"“{' '.join(wording.words(example))}”, then saw the row, and chose one of "
        f"{len(results.items[0].picture)} positions or “absent”."
    )
    if results.own_world:
        text += f" Trials were drawn from the list's words. {words_in_words(results.own_world)}"
    return text


def unseen_note(results: PhraseTables, condition: str) -> str:
    """A warning if the item list has objects that a condition's training lacked."""
    unseen = results.never_seen(condition)
    if not unseen:
        return ""
    note = (
        f"The item list has {apa.listed(unseen)}, which models never saw in training, so their "
        "errors on it need not come from how they read a phrase."
    )
    return f"{note} To train with triangles, add --triangles." if "triangles" in unseen else note


def published_note(results: PhraseTables) -> str:
    """Where the published values come from, if there are any for these conditions."""
    sources = "; ".join(results.means["published_source"].dropna().unique())
    note = f"Published values: {sources}; 100 runs each."
    model = [results.manifest.settings[name] for name in ("hidden_size", "updates", "triangles")]
    if model != [100, 5000, False]:
        note += " They come from 100 units, 5,000 updates and balls only, unlike these runs."
    return note if sources else ""


def means_table(results: PhraseTables) -> pd.DataFrame:
    """A row of text per condition, test and reading that is of interest there."""
    means, novel = results.means, str(results.novel_phrase)
    on_divergent_trials = means["test"].isin(["divergent", LAB_TEST])
    taught = means["test"].where(means["test"] == "linear", "hierarchical")
    wanted = (means["measure"] == taught) | (
        on_divergent_trials & (means["measure"] != "absent_correct")
    )
    order = {name: place for place, name in enumerate(means["condition"].unique())}
    rows = means[wanted].sort_values(
        ["condition", "test"], key=lambda c: c.map(order) if c.name == "condition" else c
    )
    table = pd.DataFrame(
        {
            "training": [_training(row) for row in rows.itertuples()],
            "trials": rows["train_size"].to_numpy(),
            "input": rows["input"].to_numpy(),
            "model": rows["model"].map(model_in_words).to_numpy(),
            "test": rows["test"].replace(dict.fromkeys(GENERALIZATIONS, novel)).array,
            "answers": rows["measure"].map(reading_name).to_numpy(),
            "runs": rows["runs"].to_numpy(),
            "measured": [apa.mean_sd(row.mean, row.sd) for row in rows.itertuples()],
            "published": [_published(row) for row in rows.itertuples()],
        }
    )
    if (rows["model"] == "lstm").all():
        table = table.drop(columns="model")
    return table if table["published"].any() else table.drop(columns="published")


def _training(row: Any) -> str:
    share = "" if pd.isna(row.ambiguous_share) else f" {100 * row.ambiguous_share:g}%"
    return f"{row.training}{share}"


def _published(row: Any) -> str:
    if pd.notna(row.published_mean):
        return apa.mean_sd(row.published_mean, row.published_sd)
    return "" if pd.isna(row.published_statement) else row.published_statement


def _verdict(pair: Any) -> str:
    if pair.verdict == Verdict.TOO_FEW:
        return f"too few runs to tell: the test needs {pair.needed:.0f}"
    return _VERDICTS[pair.verdict]


def _tests(results: PhraseTables) -> Iterator[str]:
    for test in results.anova.itertuples():
        published = f" (published, with all inputs: {test.published})" if test.published else ""
        yield f"ANOVA, {test.contrast}: {apa.f_test(test)}{published}"
        verdicts = results.verdicts[results.verdicts["contrast"] == test.contrast]
        for problems in verdicts["failed_assumptions"].unique():
            if problems:
                yield f"  The assumptions of ANOVA and Tukey do not hold: {problems}."
        by_tukey = results.tukey[results.tukey["contrast"] == test.contrast].set_index(["a", "b"])
        for pair in verdicts.dropna(subset="p").itertuples():
            line = (
                f"  {pair.a} against the baseline: {pair.difference:+.1f} points, "
                f"{pair.test} {apa.p_value(pair.p)}, {_verdict(pair)}"
            )
            if pair.test != "Tukey":
                line += f" (Tukey {apa.p_value(by_tukey.loc[(pair.a, pair.b), 'p'])})"
            yield line
        yield f"  Always answering {test.constant_answer} would score {test.constant_score:.1f}."
        yield ""
