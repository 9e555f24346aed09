"""A researcher's grammar, and withheld sentences in training."""

from collections import Counter
from pathlib import Path

import pytest

from stimuli import InputError
from stimuli.syntax import SPLITS, TASKS, Sizes, generate, read_grammar
from stimuli.syntax.metrics import first_word_by_clause, proportions, score
from stimuli.syntax.phenomena.passive import move_second
from stimuli.syntax.phenomena.question import move_first
from stimuli.syntax.phenomena.tense import agree_recent
from stimuli.syntax.trees import bracketed

CENTRE = Path(__file__).parents[3] / "examples" / "centre.toml"
SIZES = Sizes(300, 10, 50, 50)


@pytest.fixture
def edited(tmp_path):
    """Saves a grammar, by default the example's, with some replacements."""

    def save(*pairs, text=None):
        text = text or CENTRE.read_text()
        for old, new in pairs:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "own.toml").write_text(text, encoding="utf-8")
        return tmp_path / "own.toml"

    return save


def contents(data):
    return [list(getattr(data, split)) for split in SPLITS], data.vocabulary


@pytest.mark.parametrize("task", ["question", "tense_bracket", "question_main_tense", "passive"])
def test_an_unedited_copy_gives_the_tasks_own_data(edited, task):
    copy = edited(text=TASKS[task].grammar_text())
    assert contents(generate(task, 1, SIZES, grammar=copy)) == contents(generate(task, 1, SIZES))


def test_centre_embedding_has_its_tree_rules_and_row_in_the_error_table():
    grammar = read_grammar(CENTRE)
    text = "the cat that my dogs that the rat does fear do chase doesn't sleep . quest"
    example = TASKS["question"].with_grammar(grammar).example(tuple(text.split()))
    assert " ".join(bracketed(example.target_tree)).replace("[ ", "[").replace(" ]", "]") == (
        "[doesn't [[[the cat] [that [[[my dogs] [that [[the rat] [does fear]]]] [do chase]]]] "
        "sleep]] ?"
    )
    inputs, targets, *_ = zip(*generate("question", 0, SIZES, grammar=grammar).gen, strict=True)
    outputs = [move_first(tokens[:-1], grammar) for tokens in inputs]
    scored = score(inputs, targets, outputs, grammar=grammar)
    assert first_word_by_clause(scored)["first"].dropna().to_dict() == {"RCo": 1, "centre": 1}


def test_no_verb_at_any_depth_tells_the_tense_rules_apart_in_training(edited):
    grammar = read_grammar(edited(("weights.question]", "weights.tense]")))
    data = generate("tense", 0, SIZES, grammar=grammar)
    present = [e for e in data.train if e.input[-1] == "present"]
    assert any(e.input.count("that") > 1 for e in present)
    assert all(agree_recent(e.input[:-1], grammar) == e.target for e in present)
    inputs, targets, *_ = zip(*data.gen, strict=True)
    outputs = [agree_recent(tokens[:-1], grammar) for tokens in inputs]
    shares = proportions(score(inputs, targets, outputs, grammar=grammar))
    assert (shares["key"], shares["main_verb_agree_recent"]) == (0, 1)


def test_passives_with_adjectives_and_participles(edited):
    changes = [
        ('"Det N"  ', '"Det Adj N"'),
        ("[words]", '[words]\nAdj = ["old", "shy"]'),
        ('["amuse", "amuses", "amused"]', '["bite", "bites", "bit"]'),
        ("participles = {}", 'participles = { bit = "bitten" }'),
    ]
    grammar = read_grammar(edited(*changes, text=TASKS["passive"].grammar_text()))
    text = "my yak by the newt bit her shy zebras . passiv"
    source, target, *_ = TASKS["passive"].with_grammar(grammar).example(tuple(text.split()))
    assert " ".join(target) == "her shy zebras were bitten by my yak by the newt ."
    outputs = [target, move_second(source[:-1], grammar), "her shy yak"]
    scored = score([source] * 3, [target] * 3, outputs, grammar=grammar)
    assert list(scored["moved"]) == ["object", "second", "subject"]
    assert list(scored["key"]) == [True, False, False]


def test_frequencies():
    train = generate("question", 0, Sizes(2000, 1, 1, 1), grammar=CENTRE).train
    words = Counter(word for example in train for word in example.input)
    assert words["the"] / words["my"] == pytest.approx(3, rel=0.12)


def test_letter_case_and_line_ends_make_no_difference(edited):
    changes = [
        ("Det N Prep", "det n PREP"),
        ('cat = "cats"', 'Cat = "CATS "'),
        ("[words]", "[Words]"),
    ]
    path = edited(*changes, ("don't", "don\u2019t"))
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    ours, theirs = (generate("question", 0, SIZES, grammar=file) for file in (CENTRE, path))
    assert contents(ours) == contents(theirs)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("N Prep bare", "N Perp bare", r"PP has the unknown category 'Perp' \(is it Prep"),
        ('"beside"]', '"run"]', r"'run' is in both \[words\] Prep and \[verbs\] Vi"),
        ('mouse = "mice"', 'sheep = "sheep"', r"\[nouns\] sheep has 'sheep' twice"),
        ("Rel RCo Aux", "Rel centre Aux", "centre is a recursion without end: centre holds centre"),
        ("Rel bare Aux", "Rel centre Aux", "RCo holds centre holds RCo"),
        ("N Prep bare", "N Prep", "PP: 'Det N Prep' stops being a noun phrase at word 4"),
        ("Rel Aux Vi", "Rel Vi", "RCi: Vi has no Aux before it"),
        ('"Det N Rel Aux Vi"', '"PP Rel Aux Vi"', "RCi: what follows PP would attach to the last"),
        ("N Prep bare", "Adj N", "PP needs a word for Adj"),
        ("N Prep bare", "N", "PP is the same as bare"),
        ("[weights.question] ", 'new = "Det N Prep PP"\n[weights.question]', "new is never drawn"),
        ("{ RCo = 1, centre", "{ RCo = 1, center", r"_gen\] subject has the unknown name 'center'"),
        ("bare = 6", "bare = -6", "the weight of bare must be a number"),
        ("bare = 6", "bare = nan", "the weight of bare must be a number"),
        ("RCo = 1, centre = 1 }\nverb", "RCo = 0 }\nverb", "every weight is 0"),
        ("RCo = 1, centre = 1 }\nverb", "PP = 1 }\nverb", "too few sentences for the gen set"),
        ("weights.question_gen", "weights.tense", r"there is no \[weights.question_gen\]"),
        ("Aux = ", "# ", "bare with intransitive: this needs a word for Aux"),
        ('"runs", "ran"', '"runs"', "must be a plural, a singular and a past"),
        ('"near"', '"next to"', "'next to' is not one word"),
        ('"near"', '"past"', "'past' is a task token"),
        ("the = 3", "teh = 3", r"\[frequencies\] teh is no word"),
        ("[nouns]", "[noun]", "unknown name 'noun'"),
        ('dog = "dogs"', "dog = dogs", r"line 2\d"),
    ],
)
def test_a_bad_entry_is_named(edited, old, new, message):
    with pytest.raises(InputError, match=rf"own\.toml: .*{message}"):
        generate("question", 0, SIZES, grammar=edited((old, new)))


def test_too_few_sentences_are_refused_before_any_is_drawn(edited):
    changes = [("bare = 1, PP = 1", "bare = 1, PP = 0")]
    path = edited(*changes, text=TASKS["passive"].grammar_text())
    with pytest.raises(InputError, match=r"allows only 219,024 .* need 311,000"):
        generate("passive", 0, Sizes(train=300_000), grammar=path)


def test_a_grammar_must_suit_its_task(edited):
    text = TASKS["question"].grammar_text()
    with pytest.raises(InputError, match=r"\[verbs\] Aux has one auxiliary"):
        generate("question", grammar=edited(("""["don't", "doesn't", "didn't"],""", ""), text=text))
    with pytest.raises(InputError, match="bare with intransitive: 'slept' has no passive"):
        generate("passive", grammar=edited(("weights.question]", "weights.grammar]")))
    with pytest.raises(InputError, match="RCo with centre: this has 104 tokens"):
        generate(
            "question_bracket",
            grammar=edited(
                ("N Rel bare", "N Rel PP"),
                ("Det N", "Det Adj N"),
                ("[words]", '[words]\nAdj = ["old"]'),
            ),
        )


@pytest.mark.parametrize("task", ["question", "tense", "passive", "question_tense_subject"])
def test_a_share_of_training_is_withheld_sentences_of_no_other_set(task):
    phenomenon = TASKS[task].source.phenomenon

    def telling(data):
        asked = (e for e in data.train if e.input[-1] == phenomenon.task_token)
        return {e.input for e in asked if phenomenon.linear(e.input[:-1]) != e.target}

    none, some, more = (generate(task, 0, SIZES, unambiguous_share=s) for s in (0, 0.01, 0.5))
    assert [len(telling(data)) for data in (none, some, more)] == [0, 3, 150]
    assert telling(some) < telling(more)
    assert contents(more)[0][1:] == contents(none)[0][1:]
    assert list(more.train)[150:] == list(none.train)[150:]
    others = {e.input[:-1] for e in (*more.dev, *more.test, *more.gen)}
    assert not others & {e.input[:-1] for e in more.train}


@pytest.mark.parametrize(
    ("task", "share", "message"),
    [
        ("question", 5, "from 0 to 1"),
        ("question", 0.0001, "not one sentence of 300"),
        ("question_main", 0.1, "has no withheld sentences"),
    ],
)
def test_bad_shares(task, share, message):
    with pytest.raises(InputError, match=message):
        generate(task, 0, SIZES, unambiguous_share=share)
