"""One made-up study of sentences, as each tool stores it. All must give the same table."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from cogmodel import InputError, export_data
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import PUBLISHED
from cogmodel.analysis.responses.exclusions import apply_exclusions
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.tasks import PARADIGMS
from stimuli.io.files import File

LIST = pd.DataFrame(
    [
        ("1", "comma", "When Ann left, the dog barked.", 6),
        ("1", "bare", "When Ann left the dog barked.", 6),
        ("2", "comma", "As Bo ate, the soup cooled off.", 6),
        ("2", "bare", "As Bo ate the soup cooled off.", 6),
        ("3", "filler", "Rain fell all day.", ""),
    ],
    columns=["item", "condition", "sentence", "critical"],
)
SHOWN = {"a": [0, 3, 4], "b": [1, 2, 4]}
TRIALS = pd.concat(LIST.iloc[rows].assign(participant=who) for who, rows in SHOWN.items())
TRIALS = TRIALS.assign(question_correct=[1, 0, 1, 1, 1, 0], rating=[7, 2, 6, 3, 5, 7])
WORDS = pd.DataFrame(
    {**trial, "position": position, "word": word}
    for trial in TRIALS.drop(columns="rating").to_dict("records")
    for position, word in enumerate(trial["sentence"].split(), start=1)
)
WORDS["rt"] = 250 + 13 * WORDS.index
OF_WORDS = ["sentence", "position", "rt", "word", "question_correct", "item_set", "condition"]
OF_RATINGS = ["sentence", "rating", "item_set", "condition"]


@pytest.fixture
def read(tmp_path):
    def run(*tables, items=None, critical=None, suffix=".csv", **options):
        paths = [tmp_path / f"{n}{suffix}" for n in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            text = table if isinstance(table, str) else table.to_csv(index=False)
            path.write_bytes(gzip.compress(text.encode()) if "gz" in suffix else text.encode())
        if items is not None:
            items.to_csv(tmp_path / "items.csv", index=False)
            options["items"] = tmp_path / "items.csv"
        reader = TableReader(PARADIGMS, **options)
        ((paradigm, found),) = read_responses(paths, reader, critical=critical).items()
        return paradigm, found

    return run


def assert_alike(found, expected, columns):
    """Whatever people are called, and in whichever order the rows come."""

    def comparable(read):
        trials = read[1].trials
        person = trials.groupby("participant")["sentence"].transform("max")
        return trials[columns].assign(person=person).sort_values(["person", *columns[:2]])

    assert found[0] is expected[0]
    first, second = (comparable(one).reset_index(drop=True) for one in (found, expected))
    pd.testing.assert_frame_equal(first, second)


def each_trial(words=WORDS):
    return (rows for _, rows in words.groupby(["participant", "sentence"], sort=False))


def test_the_plain_table(read):
    paradigm, found = read(WORDS)
    assert paradigm.name == "reading"
    assert list(found.trials["rt"]) == pytest.approx(WORDS["rt"] / 1000)
    assert list(found.trials["word"][:6]) == [-5, -4, -3, -2, -1, 0]


def with_questions(**cells):
    questions = TRIALS.drop(columns="rating").assign(rt=1500, **cells)
    return pd.concat([WORDS.drop(columns="question_correct"), questions])


CRITICAL = pd.to_numeric(WORDS["critical"])
LAYOUTS = {
    "seconds": (WORDS.assign(rt=WORDS["rt"] / 1000), {}),
    "gzip": (WORDS, {"suffix": ".csv.gz"}),
    "from 0": (WORDS.assign(position=WORDS["position"] - 1, critical=CRITICAL - 1), {}),
    "from critical": (
        WORDS.assign(from_critical=WORDS["position"] - CRITICAL).drop(columns="critical"),
        {},
    ),
    "regions": (
        WORDS.assign(region=np.where(WORDS["position"] >= CRITICAL, "Verb", "other")).drop(
            columns="critical"
        ),
        {"critical": "verb"},
    ),
    "no sentence": (WORDS.drop(columns="sentence"), {}),
    "by the list": (WORDS.drop(columns=["sentence", "critical", "word"]), {"items": LIST}),
    "question rows": (with_questions(), {}),
    "questions as words": (with_questions(word="Did it?", position=9), {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("files", [1, 3])
def test_layouts_of_a_row_per_word_in_any_order_and_split(read, layout, files):
    table, options = LAYOUTS[layout]
    rows = table.sample(frac=1, random_state=files)
    found = read(*(rows.iloc[n::files] for n in range(files)), **options)
    assert_alike(found, read(WORDS), OF_WORDS)
    assert len(found[1].trials) + found[1].account.passed_over.total() == len(table)


def test_some_words_counted_from_0_are_told_by_their_text(read):
    some = WORDS[WORDS["position"] > 2].drop(columns="critical")
    assert_alike(read(some.assign(position=some["position"] - 1)), read(some), OF_WORDS)


def test_words_with_spaces_are_segments(read):
    rows = {"participant": "a", "sentence": "The old man ran.", "position": [1, 2], "rt": 400}
    _, found = read(pd.DataFrame(rows | {"word": ["The old man", "ran."]}))
    assert list(found.trials["response"]) == ["The old man", "ran."]


def test_means_without_participants_are_one_observation(read):
    means = WORDS.groupby(["sentence", "position"], as_index=False)["rt"].mean()
    trials = read(means)[1].trials
    assert (set(trials["group"]), trials["participant"].nunique()) == ({PUBLISHED}, 1)
    with pytest.raises(InputError, match=r"row 32: .* also in row 15.*participant=HEADER"):
        read(WORDS.drop(columns="participant"))


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (WORDS.replace({"word": {"dog": "cat"}}), {}, "row 6: word 5 .* 'dog', not 'cat'"),
        (WORDS.replace({"critical": {6: 7}}), {}, "row 2: the critical position is 7"),
        (WORDS.replace({"position": {3: "third"}}), {}, "row 4: the position is 'third'"),
        (WORDS.replace({"position": {3: None}}), {}, "row 4: the position is ''"),
        (with_questions(question_correct="maybe"), {}, "row 36: 'maybe' does not say"),
        (WORDS.drop(columns=["sentence", "condition"]), {}, "row 21: word 3 of this item"),
        (WORDS[WORDS["position"] != 2].drop(columns="sentence"), {}, "row 2: no row has some"),
        (TRIALS.replace({"rating": {2: "bad"}}), {}, "row 3: the rating 'bad'"),
    ],
)
def test_a_bad_row_is_named(read, table, options, said):
    with pytest.raises(InputError, match=rf"0\.csv, {said}"):
        read(table, **options)


def test_a_critical_region_that_nothing_has(read):
    with pytest.raises(InputError, match="no word is in the region 'verb'"):
        read(WORDS, critical="verb")


FIRST = ["Time results were received", "MD5 hash of participant's IP address", "Controller name"]
IBEX = [*FIRST, "Item number", "Element number", "Type", "Group"]
PCIBEX = [*FIRST, "Order number of item", "Inner element number", "Label", "Latin Square Group"]
PCIBEX += ["PennElementType", "PennElementName", "Parameter", "Value", "EventTime"]
SENTENCE = "Sentence (or sentence MD5)"
DASHED = ["Word number", "Word", "Reading time", "Newline?", SENTENCE]
MAZE = ["Word number", "Word", "Alternative", "Word on (0=left, 1=right)", "Correct"]
MAZE += ["Reading time to first answer", "Sentence", "Total time to correct answer"]
QUESTION = ["Question (NULL if none)", "Answer", "Whether or not answer was correct (NULL if N/A)"]
QUESTION += ["Time taken to answer"]


def legend(names, style):
    if style == "simple":
        return [
            "# ...First 7... " + " -- ".join(f"[{n}] {name}" for n, name in enumerate(names, 8))
        ]
    names = [*PCIBEX, *names[2:]] if style == "pcibex" else [*IBEX, *names]
    numbered = (f"# {n}. {name}." for n, name in enumerate(names, start=1))
    return ["# Columns below this comment are as follows:", *numbered]


def ibex_line(row, style, *cells):
    start = [1700, f"hash-{row.participant}", "Controller", 10 + int(row.item), 0, row.condition]
    cells = ["Controller-X", "X", *cells[:2], 99, *cells[2:]] if style == "pcibex" else cells
    return ",".join(str(cell).replace(",", "%2C") for cell in [*start, row.item, *cells])


def ibex_words(style, names, cells_of):
    lines = []
    for rows in each_trial():
        words = list(rows.itertuples())
        lines += legend(names, style) + [ibex_line(w, style, *cells_of(w)) for w in words]
        answer = ibex_line(words[0], style, "Did it?", "Yes", words[0].question_correct, 900)
        lines += [*legend(QUESTION, style), answer]
    return "\n".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["classic", "simple", "pcibex"])
@pytest.mark.parametrize("md5", [False, True])
def test_dashed_sentences_of_ibex(read, style, md5):
    text = ibex_words(
        style,
        DASHED,
        lambda w: [w.position, w.word, w.rt, "false", "a1" * 16 if md5 else w.sentence],
    )
    assert_alike(read(text, items=LIST), read(WORDS), OF_WORDS)
    assert_alike(read(text), read(WORDS.drop(columns="critical")), OF_WORDS)


def test_a_trial_of_ibex_may_have_two_sentences(read):
    words = WORDS[WORDS["participant"] == "a"].assign(item="1").head(13)
    cells = [[w.position, w.word, w.rt, "false", w.sentence] for w in words.itertuples()]
    lines = [ibex_line(next(words.itertuples()), "", *own) for own in cells]
    _, found = read("\n".join([*legend(DASHED, ""), *lines]))
    assert list(found.trials["sentence"]) == list(words["sentence"])


WRONG = (WORDS["sentence"] == LIST["sentence"][0]) & (WORDS["position"] >= 4)
MAZE_WORDS = WORDS.assign(correct=~WRONG, mode="maze")[~WRONG | (WORDS["position"] == 4)]


@pytest.mark.parametrize("style", ["classic", "pcibex"])
def test_a_maze_in_ibex_counts_from_0_and_stores_words_that_were_never_shown(read, style):
    def cells(word):
        rt = word.rt if word.Index in MAZE_WORDS.index else "None"
        chosen = "no" if WRONG[word.Index] else "yes"
        return [word.position - 1, word.word, "x-x-x", 0, chosen, rt, word.sentence, rt]

    found = read(ibex_words(style, MAZE, cells), items=LIST)
    assert_alike(found, read(MAZE_WORDS), [*OF_WORDS, "correct", "stated_mode"])


def test_acceptability_judgments_of_ibex_come_in_pairs_of_lines(read):
    lines = ["# The lines below this comment are in groups of 2.", "#"]
    for number, names in enumerate([[SENTENCE], QUESTION], start=1):
        columns = (f"#     Col. {n}: {name}." for n, name in enumerate([*IBEX, *names], start=1))
        lines += [f"# Line {number}:", *columns]
    for row in TRIALS.itertuples():
        lines += [
            ibex_line(row, "", row.sentence),
            ibex_line(row, "", "NULL", row.rating, "NULL", 812),
        ]
    found = read("\n".join(lines))
    assert_alike(found, read(TRIALS.assign(rt=0.812)), [*OF_RATINGS, "rt"])


def self_paced_reading(rows):
    words, times = [None, *rows["word"]], [800, *rows["rt"]]
    return {"trial_type": "self-paced-reading", "word": words, "rt": times, "sentence": "x"}


def spr(rows):
    results = [{"rt": 800, "segment": "___"}, *({"rt": rt} for rt in rows["rt"])]
    return {"trial_type": "spr", "stimulus": list(rows["word"]), "mode": 1, "results": results}


def maze_of_lists(rows):
    times, chosen = list(rows["rt"]), list(map(int, rows["correct"]))
    words = rows["sentence"].iloc[0].split()
    return {"trial_type": "maze", "words": words, "correct": chosen, "rt": times + times[-1:]}


def maze_of_events(rows):
    events = rows[["word", "rt", "correct"]].to_dict("records")
    return {"trial_type": "maze", "sentence": rows["sentence"].iloc[0], "events": events}


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize("plugin", [self_paced_reading, spr, maze_of_lists, maze_of_events])
def test_the_plugins_of_jspsych(read, plugin, as_json):
    words, trials = MAZE_WORDS if "maze" in plugin.__name__ else WORDS, []
    for rows in each_trial(words):
        first = rows.to_dict("records")[0]
        screen = {"participant": first["participant"], "trial_type": "html-keyboard-response"}
        labels = {name: first[name] for name in ("item", "condition", "critical")}
        answer = {"response": "f", "rt": 950, "correct": bool(first["question_correct"])}
        trials += [screen | {"rt": 500}, screen | labels | plugin(rows), screen | answer]
    table = pd.DataFrame(trials).map(lambda c: json.dumps(c) if isinstance(c, list) else c)
    assert_alike(
        read(json.dumps(trials) if as_json else table), read(words), [*OF_WORDS, "correct"]
    )


def test_a_plugins_row_that_was_changed(read):
    trial = {"participant": "a", "trial_type": "self-paced-reading", "word": ["A"], "rt": [1, 2]}
    with pytest.raises(InputError, match="row 1: these words and times"):
        read(json.dumps([trial]))


WIDE = TRIALS.pivot(index="participant", columns="sentence", values="rating")[LIST["sentence"]]
WIDE = WIDE.astype("Int64").astype("string").fillna("")


def qualtrics(question, *, names=None, ids=True, cells=WIDE):
    """With a preview, a question of another kind, and a timer."""
    names = names or [f"Q2_{n}" for n in range(len(LIST))]
    rows = [
        ["Status", "Finished", "ResponseId", "Q1", *names, "Q3_Page Submit"],
        [
            "Response Type",
            "Finished",
            "Response ID",
            "Your age?",
            *map(question.format, WIDE),
            "Timing - Page Submit",
        ],
        *([['{"ImportId":"QID1"}'] * (len(names) + 5)] if ids else []),
        ["Survey Preview", "True", "R_0", "1", *["1"] * len(names), "0.5"],
        *(
            ["IP Address", who == "a", f"R_{who}", "25", *own, "3.1"]
            for who, own in cells.iterrows()
        ),
    ]
    return pd.DataFrame(rows[1:], columns=rows[0])


SURVEYS = {
    "matrix": qualtrics("How natural is this? - {}"),
    "loop": qualtrics("{} - How natural is this?"),
    "instructions": qualtrics("Read this:\n“{}”"),
    "renamed": qualtrics("Rate. - {}").rename(columns={"ResponseId": "Response Id"}),
    "workbook": qualtrics("How natural is this? - {}", ids=False),
    "labels": qualtrics("Rate. - {}", cells=WIDE.replace({"7": "7 - natural", "2": "bad (2)"})),
    "headers": WIDE.reset_index(),
    "forms": WIDE.add_prefix("How natural is this? [").add_suffix("]").reset_index(),
}
WITH_LIST = {
    "in a line": qualtrics("Read this: {}"),
    "single questions": qualtrics("{}"),
    "names": qualtrics("Rate it.", names=list(LIST["item"] + "_" + LIST["condition"])),
}


@pytest.mark.parametrize("name", [*SURVEYS, *WITH_LIST])
def test_wide_ratings(read, name):
    survey = (SURVEYS | WITH_LIST)[name]
    assert_alike(read(survey, items=LIST), read(TRIALS), OF_RATINGS)
    if name in SURVEYS:
        assert_alike(read(survey), read(TRIALS), OF_RATINGS[:2])
    else:
        with pytest.raises(InputError, match=r"row 1: .*--items"):
            read(survey)


def test_a_survey_says_who_finished_what_was_skipped_and_who_people_are(read):
    survey = qualtrics("Rate. - {}", cells=WIDE.replace({"2": "-99"}))
    paradigm, found = read(survey, columns={"age": "Q1"}, traits=["age"])
    trials = apply_exclusions(found.trials, paradigm, Options()).trials
    assert list(trials["dropped"]) == ["", "timeout", "", *["unfinished session"] * 3]
    assert (set(trials["trait age"]), found.account.passed_over.total()) == ({"25"}, len(LIST))


def test_a_survey_beside_other_answers_is_about_the_people(tmp_path):
    WORDS.to_csv(tmp_path / "words.csv")
    qualtrics("Do you agree? - {}").to_csv(tmp_path / "survey.csv", index=False)
    (found,) = read_responses([tmp_path], TableReader(PARADIGMS)).values()
    assert (len(found.trials), len(found.account.for_terminal)) == (len(WORDS), 1)


def lab_folder(folder, table, mode):
    """With a row for each question, after those of its trial."""
    (folder / "data").mkdir(parents=True)
    (folder / "dataset_description.json").write_text("{}")
    questions = TRIALS.drop(columns="rating").assign(question="Did it?", response="yes", rt=900)
    rows = pd.concat(
        [
            table.drop(columns="question_correct"),
            questions.rename(columns={"question_correct": "correct"}),
        ]
    )
    for who, own in rows.groupby("participant"):
        own = own.assign(session=1, phase="test", trial=own["item"], mode=mode, rt=own["rt"] / 1000)
        path = folder / "data" / f"participant-{who}_session-1_data.csv"
        own.sort_values("trial", kind="stable").to_csv(path, index=False)
        plan = [{"phase": "test", "block": 1, "trial": n} for n in (1, 2, 3)]
        notes = {"format_version": 3, "status": "complete", "participant": who, "plan": plan}
        path.with_suffix(".json").write_text(json.dumps(notes))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "table", "columns"),
    [
        ("reading", WORDS, OF_WORDS),
        ("rating", TRIALS.assign(rt=700), [*OF_RATINGS, "question_correct"]),
    ],
)
def test_the_labs_own_rows_and_their_export(read, tmp_path, mode, table, columns):
    lab = lab_folder(tmp_path / "lab", table, mode)
    export = export_data(lab, out=tmp_path / "export")
    for path in (lab, export):
        (found,) = read_responses([path], TableReader(PARADIGMS)).items()
        assert_alike(found, read(table.assign(rt=table["rt"] / 1000)), columns)
        assert found[1].trials["finished"].all()
    assert list(pd.read_csv(export / "participants.csv")["trials"]) == [3, 3]
    pd.read_csv(export / "trials.csv").query("trial < 3").to_csv(export / "trials.csv", index=False)
    (found,) = read_responses([export], TableReader(PARADIGMS)).values()
    assert not found.trials["finished"].any()


def test_gzip_is_bounded_and_checked(tmp_path):
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(WORDS.to_csv().encode())[:-20])
    (tmp_path / "big.csv.gz").write_bytes(gzip.compress(bytes(2**21)))
    with pytest.raises(InputError, match="not a whole gzip file"):
        File(tmp_path / "cut.csv.gz").read_text()
    with pytest.raises(InputError, match="limit of 1 MB"):
        File(tmp_path / "big.csv.gz").read_text(2**20)
