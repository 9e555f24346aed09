"""The version of the generated sentences in a seq2seq results folder, which has only one."""

from pathlib import Path

from cogmodel.runs.folder import MANIFEST, ResultsFolder
from cogmodel.runs.manifest import Manifest
from stimuli.io.errors import InputError
from stimuli.syntax.sampling import DATA_VERSION

HOW_REPEATS_WERE_DISCARDED = {
    1: (
        "In data version 1, no sentence recurs under the other task token and the training set is "
        "drawn first. So the test set lacks the shortest sentences, unlike that of McCoy et al. "
        "(2020)."
    ),
    2: "Repeats were discarded as in the files of McCoy et al. (2020) (data version 2).",
}


def data_version_of(manifest: Manifest) -> int:
    """A manifest that names no version is of the first."""
    version: int = manifest.settings.get("data_version", 1)
    if version > DATA_VERSION:
        raise InputError(f"the folder has data version {version}. Upgrade cogmodel.")
    return version


def data_version_for(out: Path, wanted: int | None) -> int:
    """The version of the runs that are added to a folder. A new one gets the latest by default."""
    manifest = ResultsFolder(out).manifest if (out / MANIFEST).is_file() else None
    if manifest is None or manifest.task != "seq2seq":
        return DATA_VERSION if wanted is None else wanted
    stored = data_version_of(manifest)
    if wanted not in (None, stored):
        raise InputError(
            f"{out} has runs on data version {stored}, which cannot be mixed with version "
            f"{wanted}. Drop --data-version, or use another folder (--out)."
        )
    return stored
