"""Data files in the shapes that follow-up papers release."""

import json

import pytest

from stimuli import InputError
from stimuli.syntax import read_dataset, read_examples, write_dataset
from stimuli.syntax.files import read_file

SENTENCE, QUESTION = "my yak that does read doesn't wait", "doesn't my yak that does read wait"
LINEAR = "does my yak that read doesn't wait"
ASK = f"{SENTENCE} . quest\t{QUESTION} ?"
COPY = f"{SENTENCE} . decl\t{SENTENCE} ."
MUELLER = {"translation": {"src": f"{SENTENCE} .", "prefix": "quest: ", "tgt": f"{QUESTION} ?"}}


@pytest.fixture
def write(tmp_path):
    def write(text, name="own.gen"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "has_linear"),
    [
        (json.dumps(MUELLER), False),
        (json.dumps({"Input": f"{SENTENCE} . quest", "target": f"{QUESTION} ?", "id": 1}), False),
        (f"{SENTENCE}\tquest\t{QUESTION}", False),
        (f"source\ttransform\ttarget\n{SENTENCE}.\tQUEST\t{QUESTION}?", False),
        (f"input\ttarget\toutput\n{ASK}\t{LINEAR} ?", False),
        (f"My items\n\nTarget;Input\n{QUESTION} ?;{SENTENCE} . quest\n;\n", False),
        (f'"input"\t"target"\n"1"\t"{SENTENCE} . quest"\t"{QUESTION} ?"', False),
        (f"{ASK}\t{LINEAR} ?", True),
        (f"{SENTENCE}\tquest\t{QUESTION}\t{LINEAR}", True),
        (f'linear,input,target\n"{LINEAR} ?",{SENTENCE} . quest,{QUESTION} ?', True),
    ],
)
def test_every_shape_gives_the_same_example(write, text, has_linear):
    examples, linear, _ = read_file(write(text))
    assert examples == read_examples(write(ASK))
    assert linear == ([(*LINEAR.split(), "?")] if has_linear else [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ASK}\tRCi", "line 1: the line needs 2 columns but has 3"),
        (f"{SENTENCE}\tquest\t{QUESTION}\n{ASK}\t{LINEAR} ?", "line 2: .*where the task token"),
        ("".join(f"go{n}\twent{n}\tgoed{n}\n" for n in range(30)), "line 21: .*name them in a"),
        (f"input\ttarget\ttgt\n{ASK}", "two columns hold the target"),
        (json.dumps([MUELLER], indent=2), "Save it as JSON lines"),
        (json.dumps(MUELLER) + '\n{"translation": {"src"', "line 2: this is no JSON object"),
        ('{"src": "a .", "tgt": ["a", "."]}', "the target is not text"),
        ('{"text": "a ."}', "needs the fields 'src' and 'tgt'"),
        (f"// a comment\n{json.dumps(MUELLER)}", "line 1: this is no JSON object"),
        (SENTENCE, "--objective lm"),
    ],
)
def test_a_doubtful_shape_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_examples(write(text))


def test_a_test_file_is_the_gen_set_only_on_evidence(write, tmp_path):
    both = f"{ASK}\n{COPY}\n" * 6
    write(both, "own.train")
    write(both, "own.val")
    write(f"{ASK}\n" * 12, "own.test")
    murty = read_dataset(tmp_path / "own")
    assert (len(murty.dev), len(murty.test), len(murty.gen)) == (12, 0, 12)
    assert "own.test was taken as the gen set" in murty.notes[0]

    write(both, "own.test")
    write(ASK, "own.gen_rc")
    usual = read_dataset(tmp_path / "own")
    assert (len(usual.test), len(usual.gen)) == (12, 0)
    assert "there is no gen set" in usual.notes[0]
    assert usual.notes[1] == "Not read: own.gen_rc."


def test_a_folder_of_splits_keeps_its_linear_column_when_written(write, tmp_path):
    for name in ("train.pt", "val.pt", "gen.pt"):
        write(f"{SENTENCE}\tquest\t{QUESTION}\t{LINEAR}", name)
    data = read_dataset(tmp_path)
    assert "task token, target, the linear rule's output, with end marks added" in data.notes[0]
    write_dataset(data, tmp_path / "new" / "copy")
    assert (tmp_path / "new" / "copy.gen").read_text() == f"{ASK}\t{LINEAR} ?\n"


def test_plain_sentences(write, tmp_path):
    write("sentence\nThe yak, Mr. Bo, reads.\nthe yak reads\nReads the yak ?", "own.train.txt")
    write("the yak reads .", "own.val.txt")
    data = read_dataset(tmp_path / "own", allow_plain=True)
    assert [(e.input, " ".join(e.target)) for e in data.train] == [
        ((), "the yak , mr . bo , reads ."),
        ((), "the yak reads ."),
        ((), "reads the yak ?"),
    ]
    for text, message in {
        "the yak reads .\tthe yak reads ?": "minimal pairs with `choose`",
        "the yak reads . quest,reads the yak ?": "goes on after its end mark",
        "the newt reads": "unknown word 'newt'",
    }.items():
        write(text, "own.val.txt")
        with pytest.raises(InputError, match=message):
            read_dataset(tmp_path / "own", allow_plain=True)


def test_one_file_is_not_enough_to_train_on(write, tmp_path):
    with pytest.raises(InputError, match=r"one file, .* own\.train and some in own\.dev"):
        read_dataset(write(ASK, "own.tsv"))
    write(ASK, "own.train")
    with pytest.raises(InputError, match=r"own\.dev: .* Move some lines of own\.train"):
        read_dataset(tmp_path / "own")
