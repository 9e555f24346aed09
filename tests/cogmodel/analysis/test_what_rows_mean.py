"""Tables that are easily misread: other tools' answers, people, labels, practice and selections."""

import json

import pandas as pd
import pytest

from cogmodel import InputError
from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.options import Options
from cogmodel.analysis.responses.exclusions import apply_exclusions
from cogmodel.analysis.responses.identities import suspect_repeats
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.tasks import PARADIGMS

NOUNS = ["oak", "elm", "fir", "ash", "yew", "bay"]
LIST = pd.DataFrame(
    [
        (str(item), condition, f"The {noun} by the {other}", "grows", "grow", attractor)
        for item, noun in enumerate(NOUNS, start=1)
        for condition, other, attractor in [("ss", "pond", "match"), ("sp", "ponds", "mismatch")]
    ]
    + [(str(10 + n), "filler", f"{n + 2} {NOUNS[n]}s", "grow", "grows", "") for n in range(4)],
    columns=["item", "condition", "context", "target", "rival", "attractor"],
)


def person(name, version=0, *, fillers=True):
    """One list of the Latin square, with every answer right."""
    critical = LIST["condition"] != "filler"
    is_theirs = (LIST.index + LIST.index // 2) % 2 == version
    rows = LIST[(critical & is_theirs) | (~critical & fillers)].reset_index(drop=True)
    return rows.assign(participant=name, response=rows["target"], rt=1 + rows.index / 16)


def people(*versions, **options):
    parts = [person(f"p{n}", version, **options) for n, version in enumerate(versions)]
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def read(tmp_path):
    def run(*tables, items=None, ids_may_recur=False, **options):
        paths = [tmp_path / f"{'abc'[n]}.csv" for n in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_text(table if isinstance(table, str) else table.to_csv(index=False))
        if items is not None:
            items.to_csv(tmp_path / "items.csv", index=False)
            options["items"] = tmp_path / "items.csv"
        reader = TableReader(PARADIGMS, **options)
        return read_responses(paths, reader, ids_may_recur=ids_may_recur)[CHOICE]

    return run


ANSWERS = ["grows", "grow", "", "grows", "grow", ""]
SCORES = [1, 0, 0, 1, 0, 0]
ONE = person("ada", fillers=False).drop(columns="response")


@pytest.mark.parametrize(
    ("score", "key", "none"),
    [
        ("correct", "response", "None"),
        ("Correct", "Response", ""),
        ("resp.corr", "resp.keys", "None"),
        ("Probe.ACC", "Probe.RESP", ""),
        ("correct_probe", "response_probe", "None"),
    ],
)
def test_a_mapped_score_wins_and_is_a_timeout_without_a_key(read, score, key, none):
    table = ONE.assign(**{score: SCORES, key: ["z", "m", none] * 2})
    assert list(read(table, columns={"correct": score}).trials["response"]) == ANSWERS


def test_a_column_that_is_empty_for_right_answers_too_makes_no_timeouts(read):
    trials = read(ONE.assign(ok=SCORES, response=""), columns={"correct": "ok"}).trials
    assert list(trials["response"]) == ["grows", "grow", "grow"] * 2


def test_errors_that_alone_lack_a_time_are_asked_about(read):
    table = people(0, 1).assign(correct=[1, 0] * 10, rt=[0.7, None] * 10)
    with pytest.raises(InputError, match="row 3: only wrong answers"):
        read(table.drop(columns="response"))
    trials = read(table, columns={"correct": "correct"}).trials
    assert (trials["response"] == trials["rival"]).sum() == 10


def test_a_header_that_is_mapped_to_another_column_is_no_group(read):
    table = people(0, 1).rename(columns={"condition": "group"})
    assert set(read(table, columns={"condition": "group"}).trials["group"]) == {"human"}


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("plugin", "choices", "responses"),
    [
        ("html-button-response", ["4", "1"], [0, 1, None]),
        ("html-button-response", ["1", "4"], [1, 0, None]),
        ("html-keyboard-response", ["4", "1"], ["4", "1", None]),
        ("survey-multi-choice", None, [{"Q0": "4"}, {"count": "1"}, {"Q0": None}]),
    ],
)
def test_what_jspsych_stores(read, as_json, plugin, choices, responses):
    rows = ONE.assign(target="4", rival="1", trial_type=plugin, rt=range(800, 806))
    rows = rows.assign(choices=[choices] * 6, response=pd.Series(responses * 2, dtype=object))
    if as_json:
        rows = json.dumps(rows.to_dict("records"))
    else:
        rows = rows.map(lambda cell: json.dumps(cell) if isinstance(cell, list | dict) else cell)
    trials = read(rows).trials
    assert (list(trials["response"]), trials["rt"][0]) == (["4", "1", ""] * 2, 0.8)


def test_choices_beside_a_score_are_no_answer(read):
    trials = read(ONE.assign(choices='["grows", "grow"]', correct=[1, 0, ""] * 2)).trials
    assert list(trials["response"]) == ANSWERS


def test_the_users_codes_for_buttons_win(read):
    table = ONE.assign(choices='["left", "right"]', response=[0, 1, ""] * 2)
    recode = {"response": {"0": "grows", "1": "grow"}}
    assert list(read(table, recode=recode).trials["response"]) == ANSWERS


def test_the_first_of_several_presses_counts(read):
    table = ONE.assign(
        response=["['z', 'm']", "['m']", "[]", "z", '["m","z","z"]', "None"],
        rt=["[0.5, 0.9]", "[0.6]", "[]", "0.7", "[0.8,0.9,1.1]", ""],
    )
    found = read(table, recode={"response": {"z": "grows", "m": "grow"}})
    assert list(found.trials["response"]) == ANSWERS
    assert list(found.trials["rt"].dropna()) == [0.5, 0.6, 0.7, 0.8]
    assert "2 trials" in found.account.notes[-1]


def ibex(*sessions):
    names = ["Time results were received", "MD5 hash of participant's IP address", "Type", "Group"]
    legend = [f"# {n}. {name}." for n, name in enumerate([*names, "Question", "Answer"], start=1)]
    lines = ["# Columns below this comment are as follows:", *legend]
    for time, address, version in sessions:
        lines.append(f"{time},{address},practice,NULL,Try this,yes")
        for row in person("", version).itertuples():
            lines.append(f"{time},{address},{row.condition},{version},{row.context},{row.target}")
    return "\n".join(lines)


@pytest.mark.parametrize(
    "who", [None, "MD5 hash of participant's IP address", "time results were received"]
)
def test_in_ibex_a_person_is_an_address_at_a_time_and_a_group_is_a_list(read, who):
    text = ibex((100, "f3", 0), (200, "f3", 1), (200, "9c", 0))
    columns = {"context": "Question", "response": "Answer"} | ({"participant": who} if who else {})
    found = read(text, items=LIST, columns=columns)
    assert list(found.trials.groupby(["group", "participant"]).size()) == [10, 10, 10]
    assert (set(found.trials["group"]), sum(found.account.passed_over.values())) == ({"human"}, 3)
    trials = read(text, items=LIST, columns=columns | {"group": "Group"}).trials
    assert set(trials["group"]) == {"0", "1"}


@pytest.mark.parametrize("files", [1, 2])
def test_one_id_in_two_groups_must_be_explained(read, files):
    tables = [people(0, 1).assign(group="before"), person("p1").assign(group="after")]
    tables = tables if files == 2 else [pd.concat(tables)]
    with pytest.raises(InputError, match=r"'p1' .*--same-people.*--different-people"):
        read(*tables)
    assert len(read(*tables, ids_may_recur=True).trials) == 30


@pytest.mark.parametrize("fillers", [False, True])
def test_two_lists_that_each_number_their_people(read, fillers):
    lists = people(0, 0, fillers=fillers), people(1, 1, fillers=fillers)
    with pytest.raises(InputError, match=r"b\.csv, row \d+: .*participant=@file\+HEADER"):
        read(*lists)
    trials = read(*lists, columns={"participant": "@file+participant"}).trials
    assert set(trials["participant"]) == {"a p0", "a p1", "b p0", "b p1"}
    assert read(*lists, columns={"session": "@file"}).trials["participant"].nunique() == 2


@pytest.mark.parametrize("rows", [[0, 1, 2, 3], [6, 7, 8, 9]])
def test_a_second_file_may_repeat_a_few_items_but_not_begin_the_session_again(read, rows):
    again = person("ada").iloc[rows].assign(rt=2.5)
    assert len(read(person("ada"), again.head(3)).trials) == 13
    with pytest.raises(InputError, match=r"b\.csv, row 2: .*also in .*a\.csv"):
        read(person("ada"), again)


def test_a_recurring_check_is_no_sign_of_a_second_person(read):
    def suspects(*rows):
        table = pd.concat([person("ada"), person("ada").iloc[list(rows)].assign(rt=None)])
        return len(suspect_repeats(CHOICE.score(read(table).trials), CHOICE.identity))

    assert (suspects(9, 9), suspects(0, 9), suspects(6, 7, 8, 9)) == (0, 1, 4)


@pytest.mark.parametrize("column", ["item", "condition", "attractor"])
def test_an_empty_label_is_supplied_by_the_texts_other_rows(read, column):
    table = people(0, 1, 0)
    whole = read(table, factors=["attractor"]).trials
    table.loc[2, column] = ""
    pd.testing.assert_frame_equal(read(table, factors=["attractor"]).trials, whole)


def test_an_empty_item_that_nothing_supplies(read):
    table = people(0, 1)
    table.loc[2, "item"] = ""
    with pytest.raises(InputError, match=r"a\.csv, row 4: the item is empty"):
        read(table)
    table.loc[2, "condition"] = "extra"
    assert read(table).trials["item_set"].nunique() == 6 + 4 + 1


@pytest.mark.parametrize("column", ["item", "condition", "attractor"])
def test_a_text_with_two_labels_needs_the_list(read, column):
    table = people(0, 1, 0, 1)
    whole = read(table, factors=["attractor"]).trials
    table.loc[20, column] = table.loc[21, column]
    with pytest.raises(
        InputError, match=rf"row 22: the {column} of “The oak .*'p2'.*'p0'.*--items"
    ):
        read(table, factors=["attractor"])
    pd.testing.assert_frame_equal(read(table, items=LIST, factors=["attractor"]).trials, whole)


def test_a_list_that_was_corrected_between_two_lab_sessions(read, tmp_path):
    before, after = person("ada"), person("bob")
    after.loc[:3, "attractor"] = after.loc[:3, "attractor"].str.replace("mis", "no ")
    for table, version in [(before, "1"), (after, "2")]:
        path = tmp_path / "lab" / f"participant-{table['participant'][0]}_session-1_data.csv"
        path.parent.mkdir(exist_ok=True)
        table.assign(block=(table.index + int(version)) % 2).to_csv(path, index=False)
        notes = {"format_version": 2, "status": "complete", "item_file": {"sha256": version}}
        path.with_suffix(".json").write_text(json.dumps(notes))

    def levels(factor, **options):
        reader = TableReader(PARADIGMS, factors=[factor], **options)
        return set(read_responses([tmp_path / "lab"], reader)[CHOICE].trials[f"factor {factor}"])

    with pytest.raises(InputError, match=r"The elm by the ponds.*'bob'.*'ada'.*--items"):
        levels("attractor")
    LIST.to_csv(tmp_path / "items.csv", index=False)
    assert levels("attractor", items=tmp_path / "items.csv") == {"match", "mismatch", ""}
    assert levels("block") == {"0", "1"}


def test_a_factor_may_belong_to_the_trial_or_the_person(read):
    table = people(0, 0, 1, 1)
    table["noise"] = ["loud", "soft"] * 5 + ["soft", "loud"] * 10 + ["loud", "soft"] * 5
    table["dose"] = table["participant"].map({"p0": "", "p1": "high", "p2": "", "p3": "high"})
    trials = read(table, factors=["noise", "dose"]).trials
    assert (
        trials[["factor noise", "factor dose"]].values.tolist()
        == table[["noise", "dose"]].values.tolist()
    )


WARM_UP = pd.DataFrame([{"context": "One tree", "target": "grows", "rival": "grow"}])


@pytest.mark.parametrize(
    ("in_table", "in_list"),
    [
        ({"condition": "Practice"}, None),
        ({"phase": "practice"}, None),
        ({"practice": "yes", "subject_nr": 1}, None),
        ({}, {"condition": "practice"}),
        ({}, {"Phase": "PRACTICE"}),
    ],
)
def test_practice_is_counted_and_left_out_wherever_it_is_marked(read, in_table, in_list):
    table = pd.concat(
        [WARM_UP.assign(participant="ada", response="grow", **in_table), person("ada")]
    )
    items = None if in_list is None else pd.concat([LIST, WARM_UP.assign(**in_list)])
    found = read(table, items=items)
    assert (len(found.trials), list(found.account.passed_over.values())) == (10, [1])
    assert (found.trials["response"] == found.trials["target"]).all()


@pytest.mark.parametrize(
    ("select", "listed"),
    [({"attractor": "match"}, False), ({"attractor": "match"}, True), ({"condition": "ss"}, False)],
)
def test_selecting_items_leaves_the_exclusions_as_they_were(read, select, listed):
    table = people(0, 1, 0)
    table.loc[[16, 17], "response"] = "grows"  # p1 fails half of the fillers.
    table.loc[[20, 21, 23, 25, 26, 27], "response"] = (
        ""  # p2 answers too little, but enough of these.
    )
    if listed:
        table = table.drop(columns="attractor")

    def analysed(**options):
        found = read(table, items=LIST if listed else None, **options)
        assert not found.account.passed_over
        return apply_exclusions(found.trials, CHOICE, Options())

    everything, part = analysed(), analysed(select=select)
    assert list(everything.participants["reason"] != "") == [False, True, True]
    pd.testing.assert_frame_equal(part.participants, everything.participants)
    assert part.kept["condition"].value_counts().to_dict() == {"filler": 4, "ss": 3}


def test_selecting_people_or_a_task_takes_their_controls_out_too(read):
    table = people(0, 1).assign(site=["here"] * 10 + ["there"] * 10, task="main")
    other = person("p0").assign(site="here", task="other")
    table = pd.concat([table, other.assign(context="Then " + other["context"])])
    found = read(table, select={"site": "here", "task": "main"})
    assert (len(found.trials), found.trials["selected"].all()) == (10, True)
    assert sorted(found.account.passed_over.values()) == [10, 10]
    assert found.account.without_trials.total() == 1
