"""The sentences that a stored run was trained on, to keep them out of its test."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cogmodel.runs.data_version import data_version_of
from cogmodel.runs.folder import MANIFEST, ResultsFolder
from cogmodel.runs.grammars import stored_grammar
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from stimuli.syntax.examples import SPLITS, Example
from stimuli.syntax.tasks import Sizes, built_in_name, generate, has_versions
from stimuli.syntax.trees import without_brackets


@dataclass(frozen=True)
class TrainingSet:
    """That of a task in a results folder. Generated sentences are drawn again from its manifest."""

    folder: Path
    task: str
    unambiguous_share: float
    data_version: int | None
    """None if the sentences are the same in every version."""

    @classmethod
    def of_run(cls, weights: Path, condition: Condition) -> "TrainingSet | None":
        """None for weights outside their folder, or own data of which that has no copy."""
        path = weights.absolute().parent.parent.parent
        if not (path / MANIFEST).is_file():
            return None
        folder = ResultsFolder(path)
        if condition.name not in folder.manifest.conditions:
            return None
        if not (built_in_name(condition.task) or folder.has_data(_table(condition.task))):
            return None
        version = data_version_of(folder.manifest) if has_versions(condition.task) else None
        return cls(path, condition.task, condition.unambiguous_share, version)

    def texts(self) -> list[str]:
        """Each example's input and target, in alphabetical order."""
        return sorted(self._texts())

    def _texts(self) -> Iterator[str]:
        folder = ResultsFolder(self.folder)
        name = built_in_name(self.task)
        if name is None:
            for source, target in folder.read_data(_table(self.task)).itertuples(index=False):
                yield _joined(source.split(), target.split())
            return
        settings = folder.manifest.settings
        dataset = generate(
            name,
            settings["data_seed"],
            Sizes(*(settings[split] for split in SPLITS)),
            grammar=stored_grammar(folder, self.task),
            unambiguous_share=self.unambiguous_share,
            data_version=data_version_of(folder.manifest),
        )
        for example in dataset.train:
            yield _joined(example.input, example.target)


def begin_a_text(examples: Sequence[Example], texts: Sequence[str]) -> list[bool]:
    """Whether each input and target is one of a training set's `texts`, or how one begins."""
    found = []
    for example in examples:
        text = _joined(example.input, example.target)
        place = bisect_left(texts, text)
        found.append(place < len(texts) and texts[place].startswith(text))
    return found


def store_training_set(folder: ResultsFolder, task: str, corpus: Corpus) -> None:
    """Keep a researcher's own training sentences, which cannot be drawn again."""
    if not folder.has_data(_table(task)):
        inputs, targets = corpus.text("train")
        folder.store_data(_table(task), {"input": inputs, "target": targets})


def _table(task: str) -> str:
    return f"{task}.train"


def _joined(source: Iterable[str], target: Iterable[str]) -> str:
    """The last space keeps *read* from being the beginning of *reads*."""
    return " ".join(without_brackets((*source, *target))) + " "
