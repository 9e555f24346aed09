"""What the seq2seq commands do and print."""

import math
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.models.architecture import GIVEN_THE_TREE, TREE
from simulations.command import show
from simulations.seq2seq import api
from simulations.seq2seq.options import Data
from stimuli.io.command_line import Command
from stimuli.io.errors import InputError, check_seed, check_whole_number, exit_status
from stimuli.io.options import Flag, takes
from stimuli.io.writing import write_atomically
from stimuli.syntax import MAX_TOKENS, SPLITS, Sizes, generate, write_dataset
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.sampling import DATA_VERSION
from stimuli.syntax.tasks import TASKS, name_with_grammar

if TYPE_CHECKING:
    import pandas as pd

    from cogmodel.seq2seq.trained import TrainedModel


@takes(api.simulate)
def train(*, dry_run: bool = False, **options: Any) -> int:
    """Train the models of McCoy et al. (2020).

    Args:
        dry_run: Only list the conditions, and estimate their time.

    Examples:
        python -m simulations.seq2seq --task question --encoder GRU --attention location
        python -m simulations.seq2seq --objective lm --decoder Transformer --updates 20000
        python -m simulations.seq2seq --study all --runs 100 --dry-run

    The same command again trains only what is missing, from the last checkpoint.
    """
    if dry_run:
        if not options.get("quiet"):
            print("Timing a few updates. The first time, that can take minutes.", file=sys.stderr)
        _print_estimate(api.estimate(**options))
        return 0
    return show(api.simulate(**options))


def _print_estimate(table: "pd.DataFrame") -> None:
    from cogmodel.analysis.apa import aligned, counted

    shown = table[["condition", "runs", "updates"]].assign(
        **{"ms per update": (1000 * table["seconds_per_update"]).round(1)},
        hours=table["hours"].round(2),
    )
    print(*aligned(shown), sep="\n")
    hours = table["hours"].sum()
    time = f"{hours:,.1f} hours" if hours >= 1 else counted(math.ceil(60 * hours), "minute")
    print(
        f"\n{counted(len(table), 'configuration')}, {counted(table['runs'].sum(), 'run')}: "
        f"about {time} of training on this computer, if each run needs that many updates."
    )


@takes(api.load_model)
def evaluate(
    *,
    data: Path,
    out: Path | None = None,
    move_first_tree: bool = False,
    key_word: int | None = None,
    **options: Any,
) -> None:
    """Score a trained model, ours or the authors', on a file.

    Args:
        data: Lines of an input, a tab and its target.
        out: A TSV file for the columns input, target and output.
        move_first_tree: Give a tree decoder the linear rule's tree: move-first, or for passives
            move-second.
        key_word: For your own data, the word of the target, from 1, that tells the rules apart.

    Example:
        python -m simulations.seq2seq evaluate --checkpoint results/gru --data data/question.gen
    """
    from cogmodel.analysis.formats import to_csv
    from stimuli.syntax.metrics import perplexity

    if out and (out.resolve() == data.resolve() or out.suffix[1:] in SPLITS):
        raise InputError(f"{out} is the name of a data file. Choose another for --out.")
    model = _model(warn=not move_first_tree, **options)
    if key_word is not None:
        if model.plain:
            raise InputError("plain sentences have no key word. Drop --key-word.")
        check_whole_number("the key word's position", key_word, 1, MAX_TOKENS)
    table = model.evaluate(data, move_first_tree=move_first_tree)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, to_csv(table, "\t"))
    print(f"{'sentences':28}{len(table)}")
    if model.plain:
        print(f"{'perplexity per token':28}{perplexity(table['surprisal'], table['sentence']):.4f}")
    else:
        print(*_scores(table, key_word, model.grammar), sep="\n")


def _scores(table: "pd.DataFrame", key_word: int | None, grammar: Grammar | None) -> Iterator[str]:
    """A line for each score that is known, then what they rest on."""
    from stimuli.syntax.coverage import HOW_TO_GET_A_KEY
    from stimuli.syntax.metrics import Scorer, proportions

    linear = table.get("linear", ())
    scorer = Scorer(
        table["input"], table["target"], grammar=grammar, linear=linear, key_word=key_word
    )
    scored, coverage = scorer.score(table["output"]), scorer.coverage
    shares = proportions(scored)
    names = {
        "full": "full-sentence accuracy",
        "pos": "part-of-speech accuracy",
        "key": coverage.measure,
    }
    for name, share in shares.items():
        if not math.isnan(share):
            yield f"{names.get(name, name.replace('_', ' ')):28}{share:.4f}"
    notes = [coverage.key_sentence()]
    if not coverage.with_key:
        notes.append(HOW_TO_GET_A_KEY)
    elif coverage.with_key < coverage.sentences:
        notes.append(coverage.bounds_sentence(shares["key"], shares["key"]))
    notes += coverage.rule_sentences()
    if 0 < (parsed := int(scored["pos"].notna().sum())) < len(scored):
        notes.append(f"Parts of speech are known for {parsed:,}.")
    yield from notes


@takes(api.load_model)
def ask(sentence: Annotated[Sequence[str], Flag("WORD")] = (), **options: Any) -> int:
    """Type a sentence and see a model's answer.

    Args:
        sentence: If it is left out, one is read from each line typed.

    Example:
        python -m simulations.seq2seq ask --checkpoint results/gru "my yak does read . quest"
    """
    model = _model(**options)
    if sentence:
        print(model.answer(" ".join(sentence)))
        return 0
    if sys.stdin.isatty():
        print("Type a sentence and its task, as in: my yak does read . quest", file=sys.stderr)

    def answer(line: str) -> int:
        return exit_status(lambda: print(model.answer(line), flush=True))

    return max((answer(line) for line in sys.stdin if line.strip()), default=0)


@takes(api.choose)
def choose(**options: Any) -> None:
    """Let every stored run answer a choice list or, if it is a language model, read sentences.

    Example:
        python -m simulations.seq2seq choose --checkpoint results/gru --items question
    """
    print(api.choose(**options))


@takes(Data)
def export(
    *,
    out: Annotated[str, Flag("PREFIX")],
    task: str = "question",
    data_seed: int = 0,
    data_version: int = DATA_VERSION,
    sizes: Sequence[int] = (),
    grammar: Path | None = None,
    unambiguous_share: float = 0,
) -> None:
    """Write a task as four tab-separated files.

    Args:
        out: The path that the files share, or their folder.
        task: Whose sentences to write.
        data_version: How repeated sentences are discarded. 2 follows the authors' files.
        unambiguous_share: Of the training sentences, those of the withheld kind.

    Example:
        python -m simulations.seq2seq export --task question --out data/question
    """
    check_seed(data_seed)
    name = task if grammar is None else name_with_grammar(task, grammar)
    prefix = Path(out, name) if Path(out).is_dir() or out.endswith(("/", "\\")) else out
    for split in SPLITS:
        if Path(f"{prefix}.{split}").exists():
            raise InputError(f"{prefix}.{split} exists. Remove it, or choose another --out.")
    dataset = generate(
        task,
        data_seed,
        Sizes(*sizes),
        grammar=grammar,
        unambiguous_share=unambiguous_share,
        data_version=data_version,
    )
    print(*write_dataset(dataset, prefix), sep="\n")


@takes(Data)
def copy_grammar(*, out: Path, task: str = "question") -> None:
    """Write a copy of a task's grammar, to edit and give to --grammar.

    Args:
        out: The copy, a TOML file.
        task: Whose grammar to copy.

    Example:
        python -m simulations.seq2seq grammar --task question --out centre.toml
    """
    if out.exists():
        raise InputError(f"{out} exists. Remove it, or choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, TASKS[task].grammar_text().encode())
    print(f"Edit {out}, then train with: --task {task} --grammar {shlex.quote(out.as_posix())}")


def _model(*, warn: bool = True, **options: Any) -> "TrainedModel":
    model = api.load_model(**options)
    if warn and model.architecture.decoder == TREE:
        print(GIVEN_THE_TREE, file=sys.stderr)
    return model


SUBCOMMANDS: dict[str, Command] = {
    "evaluate": evaluate,
    "ask": ask,
    "choose": choose,
    "export": export,
    "grammar": copy_grammar,
}
