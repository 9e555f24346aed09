import numpy as np
import pytest
import torch

from cogmodel import InputError
from cogmodel.pretrained.config import Condition
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.run import Simulation
from stimuli.phrase import make_items, read_items
from stimuli.phrase.trials import Kind
from stimuli.syntax.choices import choices
from stimuli.syntax.phenomena.passive import move_object, move_second
from stimuli.syntax.phenomena.question import move_first, move_main
from stimuli.syntax.phenomena.tense import agree_recent, agree_subject
from tests.cogmodel.pretrained import plain

NAME = "distilbert/distilgpt2"


@pytest.mark.slow
def test_probabilities_are_those_of_a_plain_forward_pass(transformers):
    items = [
        ["Here it is: the yak does read.", "Here it is: the yak do read.", "Here it is: the yak"],
        ["Here are 1", "Here are 2", "Here are tyrannosauruses"],
    ]
    theirs = transformers.AutoModelForCausalLM.from_pretrained(NAME)
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    for texts, ours in zip(items, LanguageModel(NAME).choose(items), strict=True):
        logs = [plain.gpt2(theirs, tokenizer, "", text) for text in texts]
        np.testing.assert_allclose(ours, torch.tensor(logs).softmax(0), rtol=1e-2)


@pytest.mark.usefixtures("transformers")
def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        LanguageModel(str(tmp_path))
    with pytest.raises(InputError, match="no such folder"):
        LanguageModel(str(tmp_path / "missing"))


@pytest.mark.parametrize(
    ("task", "hierarchical", "linear"),
    [
        ("question", move_main, move_first),
        ("tense", agree_subject, agree_recent),
        ("passive", move_object, move_second),
    ],
)
def test_only_gen_choices_tell_the_rules_apart(task, hierarchical, linear):
    sets = choices(task, 30, seed=1)
    assert [len(sets["gen"]), len(sets["control"])] == [30, 30]
    for name, own in sets.items():
        for tokens, target, rival in own:
            assert hierarchical(tokens[:-1]) == target != rival
            assert len(target) == len(rival)
            if (name, task) == ("gen", "passive"):  # Move-second loses words, which a rival keeps.
                assert linear(tokens[:-1])[:2] == rival[:2] != target[:2]
            else:
                assert linear(tokens[:-1]) == (rival if name == "gen" else target)


def test_a_prompt_offers_nine_answers_after_ambiguous_examples():
    items = [item for item in read_items() if item.kind is Kind.DIVERGENT][:1]
    (texts,) = Simulation(Condition(NAME, "phrase"), items, 1, 0).texts(3)
    assert [text.split()[-1] for text in texts] == [*"12345678", "none"]
    assert (texts[0].count("Answer:"), texts[0].count("Answer: none")) == (5, 2)


def test_a_prompt_and_its_examples_follow_the_list():
    items = read_items(make_items(nouns="teddy_bear dog", length=11, count=4))
    texts, *_ = Simulation(Condition(NAME, "phrase"), items, 1, 0).texts(3)
    assert [text.split()[-1] for text in texts] == [*map(str, range(1, 12)), "none"]
    assert (texts[0].count("(11) "), texts[0].count("Answer: none")) == (5, 2)
    assert "teddy bear" in texts[0]
    assert "ball" not in texts[0]
