import re

import pytest

from stimuli import InputError
from stimuli.syntax import (
    SPLITS,
    Sizes,
    files,
    generate,
    parse_input,
    read_dataset,
    read_examples,
    write_dataset,
)
from stimuli.syntax.trees import leaves

GOOD = "my yak doesn't read . quest\tdoesn't my yak read ?"
TREES = {"input_trees": True, "target_trees": True}


@pytest.fixture
def write(tmp_path):
    def write(text, name="own.test"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["question_first", "question_main_tense", "tense_bracket"])
def test_an_exported_task_reads_back(tmp_path, name):
    data, prefix = generate(name, sizes=Sizes(2000, 20, 100, 20)), tmp_path / "new" / "v1.0"
    assert [path.name for path in write_dataset(data, prefix)] == [f"v1.0.{s}" for s in SPLITS]
    plain, parsed = read_dataset(prefix), read_dataset(prefix, **TREES)
    assert plain.vocabulary == data.vocabulary
    for split in SPLITS:
        assert getattr(plain, split) == [(*e[:2], None, None) for e in getattr(data, split)]
        assert [e[2:] for e in getattr(parsed, split)] == [e[2:] for e in getattr(data, split)]


@pytest.mark.parametrize(
    "text",
    [
        f"\N{BYTE ORDER MARK}{GOOD}\r\n",
        f"\n \n{GOOD}\n\t\n",
        GOOD.upper(),
        '"input"\t"target"\n"' + GOOD.replace("\t", '"\t"') + '"',
        f"Input\tTarget\n{GOOD}\t\t",
        GOOD.replace(" ", "  ").replace("'", "\N{RIGHT SINGLE QUOTATION MARK}"),
    ],
)
def test_files_as_people_save_them(write, text):
    (example,) = read_examples(write(text))
    assert f"{' '.join(example.input)}\t{' '.join(example.target)}" == GOOD


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (GOOD.replace("\t", " "), "there is no tab. Put one"),
        (f"{GOOD}\tmore", "needs 2 columns but has 3"),
        ("my yak does read . quest\t", "needs 2 columns but has 1"),
        (GOOD.replace("yak", "yakk"), "unknown word 'yakk' in the input. Use only"),
        (GOOD.replace("read ?", "sing ?"), "unknown word 'sing' in the target"),
        (GOOD.replace("my yak", "yak my"), "cannot parse"),
        (GOOD.replace("\tdoesn't my yak", "\tmy doesn't yak"), "cannot parse"),
        (GOOD.replace(" quest", ""), "must end in '.' and a task token"),
        ("my " * 95 + GOOD, "the input has 101 tokens, and the limit is 100. Shorten it."),
        (GOOD.replace(" ?", "?"), "the target ends in 'read?'. End it with"),
        (f"{GOOD} my yak .", "goes on after '?'"),
        (f"[ {GOOD}", "never closed"),
    ],
)
def test_a_bad_line_is_named(write, line, message):
    path = write(f"{GOOD}\r\n\r\n{line}\r\n")
    with pytest.raises(InputError, match=re.escape(message)) as error:
        read_examples(
            path, vocabulary=generate("question", sizes=Sizes(1, 1, 1, 1)).vocabulary, **TREES
        )
    assert str(error.value).startswith(f"{path}, line 3: ")


def test_own_words_need_no_grammar_but_must_be_in_the_training_file(write, tmp_path):
    with pytest.raises(InputError, match=r"own\.train: there is no such file"):
        read_dataset(tmp_path / "own")
    for split in SPLITS:
        write("der Hund bellt\tbellt der Hund ?", f"own.{split}")
    assert read_dataset(tmp_path / "own").vocabulary == ("?", "bellt", "der", "hund")
    write("der Hund bellt\tbellt die Katze ?", "own.gen")
    with pytest.raises(InputError, match=r"own\.gen, line 1: unknown word 'die'"):
        read_dataset(tmp_path / "own")


def test_brackets_give_trees_for_own_words(write):
    (example,) = read_examples(write("[ der hund ] bellt\t[ [ bellt er ] ? ]"), **TREES)
    assert example.input_tree == (("der", "hund"), "bellt")
    assert example.target == leaves(example.target_tree) == ("bellt", "er", "?")


def test_size_limits(write, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="has no examples"):
        read_examples(write("\n"))
    for split in SPLITS:
        write(f"{GOOD}\n" * 3, f"own.{split}")
    monkeypatch.setattr(files, "MAX_VOCABULARY", 6)
    with pytest.raises(InputError, match="7 different words, and the limit is 6"):
        read_dataset(tmp_path / "own")
    monkeypatch.setattr(files, "MAX_LINES", 2)
    with pytest.raises(InputError, match="limit of 2 lines"):
        read_dataset(tmp_path / "own")


def test_a_typed_sentence_is_as_its_task_has_it():
    text = "My yaks that do read don't giggle. QUEST"
    assert parse_input(text, task="question").target[0] == "don't"
    assert parse_input(text, task="question_first").target[0] == "do"
    assert parse_input(text, task="question_bracket").input[:3] == ("[", "[", "[")
    assert parse_input(text, **TREES)[2:] == parse_input(text, task="question")[2:]


def test_a_typed_sentence_is_parsed_only_where_a_model_needs_that():
    assert parse_input("yak my . decl", task="question") == (
        ("yak", "my", ".", "decl"),
        (),
        None,
        None,
    )
    assert parse_input("dr. no", vocabulary=["dr.", "no"]).input == ("dr.", "no")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" ", {}, "is empty"),
        ("my yak does read", {"task": "question"}, "task token"),
        ("my dog", {"vocabulary": ["my"]}, "unknown word 'dog'"),
        ("yak my . decl", {"task": "question", "input_trees": True}, "cannot parse"),
        ("yak my . decl", {"task": "question_bracket"}, "cannot parse"),
        ("my yak read . quest", {"target_trees": True}, "no auxiliary to front"),
    ],
)
def test_a_bad_typed_sentence_is_refused(text, options, message):
    with pytest.raises(InputError, match=message):
        parse_input(text, **options)
