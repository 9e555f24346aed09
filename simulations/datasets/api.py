"""Public data sets from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cogmodel import write_report
from simulations.datasets.recipe import read_recipe
from simulations.pretrained import simulate
from stimuli.io.frames import guarded_csv
from stimuli.io.options import Flag, takes


@takes()
def reproduce(
    recipe: str,
    paths: Sequence[Path] = (),
    *,
    model: Annotated[Sequence[str], Flag("NAME")] = (),
    mixed_model: bool = False,
    out: Annotated[Path | str | None, Flag("DIR")] = None,
) -> list[Path]:
    """Check a copy of a public data set, let models answer its items, and write its reports.

    Args:
        recipe: `agreement`, `sap`, `prasad`, `maze`, `mega` or `word-order`, or a TOML file of
            your own.
        paths: The folder into which you downloaded the data set, or its files.
        model: Pretrained models to compare with the people, which needs the lm extra.
        mixed_model: Fit mixed models too, which needs R with lme4.
        out: The folder for `people.csv`, `items.csv`, `models` and the reports. By default it is
            `results/` and the recipe's name.

    Returns:
        The page of each report. A data set with several contrasts has one for each.

    Example:
        >>> from cogmodel import InputError
        >>> try:
        ...     reproduce("mega")
        ... except InputError as error:
        ...     print("MegaAttitude" in str(error))
        True
    """
    from cogmodel.analysis.report.files import replace_files
    from simulations.datasets.tables import has_training, item_list, response_table

    found = read_recipe(recipe)
    files = found.files_in(list(map(Path, paths)))
    people, folder = response_table(found, files), Path(out or f"results/{found.name}")
    tables = {"people.csv": guarded_csv(people), "items.csv": guarded_csv(item_list(people))}
    replace_files(folder, tables, files, ".recipe-files")
    inputs = [folder / "people.csv"]
    if model and has_training(people):
        simulate(model, like=folder / "people.csv", out=folder / "models")
    elif model:
        task = "choice" if "target" in people else "surprisal"
        simulate(model, task=task, items=folder / "items.csv", out=folder / "models")
    inputs += [folder / "models"] if model else []
    return [
        write_report(inputs, out=folder / name, **options | {"mixed_model": mixed_model})
        for name, options in found.all_reports().items()
    ]
