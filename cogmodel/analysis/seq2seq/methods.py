"""The report's Methods for a folder of seq2seq simulations."""

from collections.abc import Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.analysis.seq2seq.text import phenomena_of, share_in_percent
from cogmodel.models.architecture import DROPOUT, HEADS, LM, OWN, TRANSFORMER, is_in_paper
from cogmodel.models.constants import MAX_GRADIENT_NORM, TEACHER_FORCING
from cogmodel.runs.data_version import HOW_REPEATS_WERE_DISCARDED, data_version_of
from stimuli.syntax.tasks import has_versions

_PAPER = "McCoy et al. (2020)"


def seq2seq_methods(results: Seq2SeqResults, number: int) -> str:
    """How the folder's runs were trained."""
    conditions = pd.DataFrame(results.conditions.values())
    conditions["plain"] = conditions["task"].map(results.is_plain)
    sources = {s for name, s in results.manifest.sources.items() if name.startswith("sentences")}
    did = "trained language models" if conditions["plain"].all() else f"followed {_PAPER}"
    sentences = [
        f"Study {number} {did}, with "
        f"{apa.counted(len(conditions), 'configuration')} and "
        f"{apa.counted(len(results.summary), 'run')} in all. "
        f"Sentences were {apa.listed(sorted(sources))}, and the same in every run.",
        *_tasks(results),
        *(text for name, text in results.manifest.sources.items() if name.startswith("reading")),
        *_models(conditions, results),
        *_stopping(conditions[~conditions["plain"]], "Full-sentence accuracy"),
        *_stopping(conditions[conditions["plain"]], "Perplexity per token"),
    ]
    if not conditions["plain"].all():
        sentences.append("Decoding was greedy.")
    for task in conditions.loc[~conditions["plain"], "task"].unique():
        if results.is_own(task) and "gen" in results.splits(task):
            sentences.append(f"For {task}: {results.coverage(task).key_sentence('gen sentences')}")
    return " ".join(sentences)


def _tasks(results: Seq2SeqResults) -> Iterator[str]:
    if any(has_versions(condition["task"]) for condition in results.conditions.values()):
        yield HOW_REPEATS_WERE_DISCARDED[data_version_of(results.manifest)]
    for phenomenon in phenomena_of(results):
        if phenomenon.source != _PAPER:
            yield f"The {phenomenon.name} task was that of {phenomenon.source}."
    shares = sorted({c["unambiguous_share"] for c in results.conditions.values()} - {0})
    if shares:
        yield (
            f"Where stated, {' or '.join(map(share_in_percent, shares))} of the training sentences "
            "were replaced by unambiguous ones of the withheld kind, none of them from the gen set."
        )


def _models(conditions: pd.DataFrame, results: Seq2SeqResults) -> Iterator[str]:
    lm, own = conditions["objective"] == LM, conditions["decoder"].str.startswith(OWN)
    plain_module = lm | own | (conditions["decoder"] == TRANSFORMER)
    sides = conditions.loc[~plain_module, ["encoder", "decoder"]]
    new_cells = sorted({unit for unit in sides.to_numpy().flat if not is_in_paper(unit)})
    has_new_cell = conditions["encoder"].isin(new_cells) | conditions["decoder"].isin(new_cells)
    if len(of_paper := conditions[~plain_module & ~has_new_cell]):
        yield _encoder_decoders("The paper's models", of_paper)
    if new_cells:
        models = f"Encoder-decoders with a cell beyond the paper ({', '.join(new_cells)})"
        yield _encoder_decoders(models, conditions[has_new_cell])
    if len(built_in := conditions[plain_module & ~own]):
        layers = "layer" if (built_in["layers"] == 1).all() else "layers"
        yield (
            f"Models beyond the paper had {_used(built_in, 'layers')} {layers} of "
            f"{_used(built_in, 'hidden_size')} units, and dropout {DROPOUT:g}."
        )
    if (conditions["decoder"] == TRANSFORMER).any():
        yield f"Transformers had {HEADS} heads, sinusoidal positions and layer norm first."
    if (conditions["precision"] == "bfloat16").any():
        yield (
            "Where stated, training multiplied matrices in bfloat16. Weights were updated and "
            "tested in float32."
        )
    yield from map(results.where_defined, conditions.loc[own, "decoder"].unique())
    if len(others := conditions[plain_module]):
        yield (
            f"{_training(others)}, with mean cross-entropy, teacher forcing, and gradients clipped "
            f"to length {MAX_GRADIENT_NORM:g}."
        )
    if conditions["plain"].any():
        yield "On plain sentences, a language model learned to predict each word and the end mark."
    if (lm & ~conditions["plain"]).any():
        yield "A language model learned to predict each word of both the input and the target."


def _encoder_decoders(models: str, conditions: pd.DataFrame) -> str:
    return (
        f"{models} had {_used(conditions, 'hidden_size')} units. {_training(conditions)}, "
        f"with summed cross-entropy. Sequential decoders had dropout {DROPOUT:g}, and teacher "
        f"forcing on {TEACHER_FORCING:.0%} of the batches."
    )


def _training(conditions: pd.DataFrame) -> str:
    optimizers = _used(conditions, "optimizer").replace("sgd", "SGD").replace("adam", "Adam")
    return (
        f"Their training used {optimizers} (rate {_used(conditions, 'lr')}) on batches of "
        f"{_used(conditions, 'batch_size')}"
    )


def _stopping(conditions: pd.DataFrame, measure: str) -> Iterator[str]:
    fixed = conditions["updates"].notna()
    if len(early := conditions[~fixed]):
        limit = _used(early, "max_updates")
        or_limit = f" or at the limit of {limit} updates," if limit else ""
        yield (
            f"{measure} on the dev set was checked every "
            f"{_used(early, 'check_every')} updates. A run stopped after at least "
            f"{_used(early, 'min_updates')} updates, once {_used(early, 'patience')} checks "
            f"brought no improvement,{or_limit} and "
            "its best weights were scored."
        )
    if fixed.any():
        lengths = _used(conditions, "updates")
        yield f"Runs of a fixed length made {lengths} updates, and their last weights were scored."


def _used(conditions: pd.DataFrame, column: str) -> str:
    values = conditions[column].dropna().convert_dtypes().drop_duplicates()
    return " or ".join(value if isinstance(value, str) else f"{value:,}" for value in values)
