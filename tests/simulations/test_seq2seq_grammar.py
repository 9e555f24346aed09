"""Training on a researcher's grammar, and with a share of unambiguous sentences."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from cogmodel import InputError, load_results, write_report
from simulations.seq2seq import choose, load_model, simulate
from simulations.seq2seq.__main__ import main
from simulations.seq2seq.plan import conditions

CENTRE = Path(__file__).parents[2] / "examples" / "centre.toml"
SMALL = {"sizes": (100, 5, 10, 20), "updates": 2, "hidden_size": 8, "jobs": 1, "quiet": True}
SMALL |= {"engine": "torch", "device": "cpu"}


@pytest.mark.slow
def test_a_folder_needs_its_grammar_file_no_more(tmp_path, capsys):
    file, data = Path(shutil.copy(CENTRE, tmp_path)), str(tmp_path / "data")
    options = SMALL | {"grammar": file, "encoder": "Tree", "decoder": "Tree"}
    out = simulate(out=tmp_path / "runs", **options).path
    digest = sha256(CENTRE.read_text().encode()).hexdigest()[:16]
    assert main(["export", "--grammar", str(file), "--sizes", *"9999", "--out", data]) == 0
    file.write_text(CENTRE.read_text().replace("the = 3", "the = 4"))
    with pytest.raises(InputError, match="grammar entries for question_from_centre differ"):
        simulate(out=out, **options)
    file.unlink()

    results = load_results(out)
    assert results.manifest.hashes["grammar entries for question_from_centre"] == digest
    assert results.medians["published"].isna().all()
    assert results.summary[["gen_key", "gen_pos", "control_key"]].notna().all(axis=None)
    assert {*results.errors.query("table == 'first word by clause'")["row"]} == {"RCo", "centre"}

    assert len(load_model(out, engine="torch").answer("the fox doesn't hide . quest").split()) == 5
    assert (
        main(["evaluate", "--checkpoint", str(out), "--data", f"{data}.gen", "--engine", "torch"])
        == 0
    )
    assert "fronted main" in capsys.readouterr().out
    items = tmp_path / "items.csv"
    items.write_text("context,target,rival\nMy fox does run.,Does my fox run?,Do my fox run?")
    assert 0 < choose(out, items, out=tmp_path / "c", quiet=True).answers["p_target"][0] < 1

    (out / "data" / "question_from_centre.toml").write_text(CENTRE.read_text() + "# edited")
    with pytest.raises(InputError, match="missing or was changed"):
        _ = load_results(out).summary


def test_a_copy_never_replaces_a_file(tmp_path):
    command = ["grammar", "--task", "tense", "--out", str(tmp_path / "own.toml")]
    assert [main(command), main(command)] == [0, 2]
    text = (tmp_path / "own.toml").read_text()
    assert "[weights.tense]" in text
    assert "[weights.question" not in text


@pytest.mark.slow
def test_several_shares_make_a_figure_and_leave_the_plain_condition_as_it_was(tmp_path):
    results = simulate(task="passive", unambiguous_share=[0, 0.1], out=tmp_path / "runs", **SMALL)
    stored = json.loads((results.path / "manifest.json").read_text())["conditions"]
    plain = "passive_GRU_GRU_none_0.001_8_2updates"
    assert {name: c.get("unambiguous_share") for name, c in stored.items()} == {
        plain: None,
        f"{plain}_0.1unambiguous": 0.1,
    }
    assert list(results.summary["unambiguous_share"]) == [0, 0.1]
    assert (results.path / "dose.png").is_file()
    page = write_report(results.path, out=tmp_path / "report").read_text(encoding="utf-8")
    for words in ("share of training sentences", "10% unambiguous", "Mueller et al. (2022)"):
        assert words in page


@pytest.mark.parametrize("options", [{"grammar": CENTRE}, {"unambiguous_share": 0.1}])
def test_own_data_is_not_generated(options):
    with pytest.raises(InputError, match=r"Drop .*--"):
        conditions(None, data="files", **options)
