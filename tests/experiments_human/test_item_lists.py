"""From an item file to lists, and who gets which."""

import hashlib
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments_human.check import check_lists
from experiments_human.screens.display import Stop
from experiments_human.session.folder import read_sidecar
from experiments_human.session.plan import make_plan
from experiments_human.study.settings_file import make_settings, paradigm_of
from experiments_human.study.study import load_study
from stimuli.io.errors import InputError
from stimuli.io.tables import Row
from stimuli.rotation import make_lists
from tests.experiments_human.people import agreement_items, stored, words_on, write_study

HEADER = "item,condition,context,target,rival"
PICTURE = "green-ball blue-ball " * 4


def study_of(tmp_path, items, mode="choice"):
    (tmp_path / "items.csv").write_text(items, encoding="utf-8")
    return load_study(make_settings(mode=mode, items=str(tmp_path / "items.csv")))


def contexts(study):
    return {name: [item["context"] for item in study.items(name)] for name in study.lists.by_name}


def longest_run(values, wanted):
    return max(len(list(run)) for value, run in groupby(values) if value == wanted)


@pytest.mark.slow
@given(
    conditions=st.integers(1, 6),
    rounds=st.integers(1, 4),
    fillers=st.integers(0, 40),
    blocks=st.integers(1, 5),
    seed=st.integers(0, 10**9),
    shuffle=st.randoms(),
)
def test_a_full_set_of_lists_has_each_version_once(
    conditions, rounds, fillers, blocks, seed, shuffle
):
    versions = [(str(n), c) for n in range(conditions * rounds) for c in "abcdef"[:conditions]]
    others = [(str(n), "filler") for n in range(fillers)]
    cells = [
        {"item": n, "condition": c, "target": "is", "rival": "are"} for n, c in versions + others
    ]
    shuffle.shuffle(cells)
    lists = make_lists([Row(*row) for row in enumerate(cells, start=2)], "items.csv")
    paradigm, seen = paradigm_of(make_settings(mode="choice", seed=seed, blocks=blocks)), []
    for name, rows in lists.by_name.items():
        items = [step.item for step in make_plan([row.cells for row in rows], paradigm, name, 1)]
        critical = [(i["item"], i["condition"]) for i in items if i["condition"] != "filler"]
        assert len(critical) == len(dict(critical)) == len(items) - fillers
        assert set(Counter(dict(critical).values()).values()) == {rounds}
        seen += critical

        for part in (None, *{item["condition"] for item in items}):
            sides = Counter(i["target_side"] for i in items if part in (None, i["condition"]))
            assert abs(sides["left"] - sides["right"]) <= 1
    assert sorted(seen) == sorted(versions)


def test_fillers_keep_the_items_of_linzen_and_leonard_apart(reference):
    study = load_study(
        make_settings(mode="choice", items=str(reference / "agreement" / "items.csv"))
    )
    assert list(study.lists.by_name) == list("12345678")
    for name in study.lists.by_name:
        plan = make_plan(study.items(name), study.paradigm, name, 1)
        fillers = [step.item["condition"] == "filler" for step in plan]
        assert (len(plan), sum(fillers)) == (88, 56)
        assert (longest_run(fillers, False), longest_run(fillers, True)) == (1, 2)


def test_two_experiments_in_one_file_rotate_side_by_side(tmp_path):
    second = "".join(f"x{n},{c},Another {n}{c},is,are\n" for n in range(3) for c in "xyz")
    lists = contexts(study_of(tmp_path, agreement_items(2, "ab", 0) + second))
    counts = Counter(context for own in lists.values() for context in own)
    assert (len(lists), counts["The key 1a"], counts["Another 0x"]) == (6, 3, 2)


def test_a_list_column_is_followed(tmp_path):
    rows = ["1,a,One a,is,are,A", "1,b,One b,is,are,b", "2,a,Two,is,are,A;B", ",filler,All,is,are,"]
    rows += [",filler,Each,is,are,a", ",filler,Each,is,are,B"]
    study = study_of(tmp_path, "\n".join([f"{HEADER},List", *rows]))
    assert contexts(study) == {
        "A": ["One a", "Two", "All", "Each"],
        "b": ["One b", "Two", "All", "Each"],
    }
    assert study.lists.named("B") == "b"


@pytest.mark.parametrize("other", ["test", "", "main"])
def test_practice_is_known_whatever_the_other_phase_is_called(tmp_path, other):
    study = study_of(tmp_path, f"Phase,context,target,rival\nPractice,A,is,are\n{other},B,is,are")
    assert ([item["context"] for item in study.practice], contexts(study)) == (["A"], {"1": ["B"]})


def test_lists_that_are_written_out_in_full_have_their_practice_once(tmp_path):
    rows = [f"{n}{word},practice,{word},is,are,{n}" for n in "12" for word in "PQ"]
    rows += ["1,a,A,is,are,1", "1,b,B,is,are,2"]
    study = study_of(tmp_path, "\n".join([f"{HEADER},list", *rows]))
    assert [item["context"] for item in study.practice] == ["P", "Q"]
    assert str(list(check_lists(study))[-1]).split()[:3] == ["ok", "practice", "2"]


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (agreement_items().replace("3,b,The key 3b,is,are\n", ""), "row 6: .*Item 3 has a, but"),
        (agreement_items().replace("2,b,", "2,c,"), "row 4: .*unbalanced. Item 2 has a, c"),
        (agreement_items(5), "row 10: .*5 items .* 2 conditions. Add 1 or remove 1"),
        (agreement_items().replace("2,b,", "2,a,"), "row 5: item 2 is also in row 4"),
        (f"{HEADER},list\n1,a,A,is,are,1\n1,b,B,is,are,1", "row 3: list 1 already has this item"),
        (f"{HEADER},list\n1,a,A,x,y,1\n2,a,B,x,y,1\n3,a,C,x,y,11", "row 4: list 11 has 1 trials"),
        (f"{HEADER}\n1,practice,A,is,are", "only practice"),
        (f"{HEADER},segments\n1,a,The key,is,are,The | keys", "row 2: the segments do not spell"),
        (agreement_items(0, fillers=2_001), "limit is 2,000"),
        (f"{HEADER}\n1,a,A,is,are\n,b,B,is,are", "row 3: the item is empty"),
    ],
    ids=range(10),
)
def test_a_faulty_design_is_refused_with_its_row(tmp_path, items, message):
    with pytest.raises(InputError, match=f"items.csv.*{message}"):
        study_of(tmp_path, items)


def test_the_least_used_list_is_given_out_within_each_group(sit, choice_study, out):
    def list_for(participant, settings="", script=(), **options):
        study = choice_study(settings, agreement_items(3, "abc"))
        outcome, _ = sit(study, script, participant, **options)
        return outcome.summary and read_sidecar(outcome.summary.table)["list"]

    assert list_for("A", item_list=2) == "2"
    assert list_for("B", script={"consent": "decline"}) is None
    assert [list_for("B"), list_for("C", script={"test 2": Stop()})] == ["1", "3"]
    assert list_for("D") == "3", "a dropout is replaced first"
    assert list_for("B", new_session=True) == "2"
    assert [list_for(name, 'group = "L2"') for name in "EFG"] == ["1", "2", "3"]
    with pytest.raises(InputError, match=r"no list 4.*1, 2, 3"):
        list_for("H", item_list=4)
    with pytest.raises(InputError, match="began with list = '3'"):
        list_for("C", item_list=1, resume=True)
    assert list_for("C", resume=True) == "3"


def test_every_column_reaches_the_data(sit, choice_study, out):
    items = 'context,target,rival,Noun Type,block,rt,note\nThe key,is,are,mass,B,9,"=1+1\n""x"""\n'
    study = choice_study('group = "-DLD (儿童)"', items + "The keys,are,is,count,A,8,\n")
    sit(study, {"test 2": Stop()})
    assert sit(None, resume=True)[0].summary.complete
    rows, notes = stored(out)
    (row,) = (row for row in rows if row["context"] == "The key")
    assert [row[name] for name in ("Noun Type", "item_block", "item_rt", "note", "group")] == [
        *("mass", "B", "9"),
        *('\'=1+1 "x"', "'-DLD (儿童)"),
    ]
    assert (row["block"], row["rt"], row["list"], notes["list"]) == ("1", "1.0000", "1", "1")
    digest = hashlib.sha256((study / "items.csv").read_bytes()).hexdigest()
    assert notes["item_file"] == {"name": "items.csv", "sha256": digest}


def test_a_phrase_is_shown_in_its_own_wording_and_scored_as_before(sit, tmp_path, out):
    rows = [
        "item,condition,phrase,text,picture",
        f"0,practice,third green ball,,{'blue-ball ' * 8}",
    ]
    for item, ordinal in enumerate(("second", "third"), start=1):
        rows.append(f"{item},plain,{ordinal} blue ball,,{PICTURE}")
        rows.append(f'{item},comma,{ordinal} blue ball,"the {ordinal}, blue ball",{PICTURE}')
    _, display = sit(write_study(tmp_path / "own", "", "\n".join(rows)), item_list=2)
    assert {(r["condition"], r["phrase"], r["text"], r["kind"]) for r in stored(out)[0]} == {
        ("comma", "second blue ball", "the second, blue ball", "divergent"),
        ("plain", "third blue ball", "third blue ball", "hierarchical-only"),
    }
    assert ["the second, blue ball", "Not there"] in map(words_on, display.shown)
    assert [row["phrase"] for row in stored(out, "practice")[0]] == ["third green ball"]


def test_practice_may_not_teach_a_reading(tmp_path):
    with pytest.raises(InputError, match="row 2: this practice item is divergent"):
        study_of(tmp_path, f"phase,phrase,picture\nPractice,second blue ball,{PICTURE}", "pointing")
