import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stimuli import InputError
from stimuli.reading import Sentence, is_sentence_list, read_sentences

BY_REGION = """item_number,condition_name,region_number,region_name,content,critical,question,Type
1,comma,1,start,While he hunted,main verb,Did he hunt?,NPZ
1,comma,2,comma,",",main verb,,NPZ
1,comma,3,noun,the deer,main verb,,NPZ
1,comma,4,main verb,ran off.,main verb,,NPZ
1,none,10,main verb,ran off.,main verb,,NPZ
1,none,1,start,While he hunted,main verb,,NPZ
1,none,2,comma,,main verb,,NPZ
1,none,3,noun,the deer,main verb,,NPZ
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text, *arguments, **options):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        return read_sentences(tmp_path / "list.csv", *arguments, **options)

    return from_text


def test_every_column_has_its_meaning(read):
    first, second = read(
        "Item;Condition;Sentence;Critical;Regions;Question;Answer;Distractors;Verb\n"
        "1;a;The  deer ran.;3.0;s s v;Did it run?;yes;x-x-x came sofa.;run\n"
        "2;Filler;Dogs bark.;NA;;;;;bark"
    )
    assert (first.words, first.critical) == (("The", "deer", "ran."), 3)
    assert (first.regions, first.distractors) == (("s", "s", "v"), ("x-x-x", "came", "sofa."))
    assert (first.question, first.answer, first.cells["Verb"]) == ("Did it run?", "yes", "run")
    assert (first.is_control, second.is_control) == (False, True)
    assert (second.critical, second.regions, second.distractors) == (None, (), ())


def test_segments_count_as_words(read):
    sentences = read(
        "sentence,segments,regions,critical,distractors\n"
        "The old deer ran off.,The old deer | ran off.,s v,V,x-x-x | of sofa.\n"
        "我喜欢猫。,我|喜欢|猫。,,,"
    )
    assert sentences.items[0].distractors == ("x-x-x", "of sofa.")
    assert pd.DataFrame(sentences.word_table()).iloc[:, 1:].fillna(9).values.tolist() == [
        [1, "The old deer", "s", -1],
        [2, "ran off.", "v", 0],
        *([n, word, "", 9] for n, word in enumerate(["我", "喜欢", "猫。"], start=1)),
    ]


@given(st.lists(st.tuples(st.text("ab猫.", min_size=1), st.sampled_from(["", " "])), min_size=1))
def test_any_cuts_are_found_in_the_text(pieces):
    words = tuple(word for word, _ in pieces)
    text = "".join(word + space for word, space in pieces)
    assert Sentence.parse({"sentence": text, "segments": " | ".join(words)}).words == words


def test_a_row_per_region_gives_the_same_as_a_row_per_sentence(read):
    regions = "start start start noun noun main_verb main_verb"
    sentences = read(BY_REGION)
    assert sentences.table() == {
        "sentence": ["While he hunted, the deer ran off.", "While he hunted the deer ran off."],
        "regions": [regions, regions],
        "critical": ["6", "6"],
        "question": ["Did he hunt?", ""],
        "item": ["1", "1"],
        "condition": ["comma", "none"],
        "Type": ["NPZ", "NPZ"],
    }
    assert [sentence.row for sentence in sentences] == [2, 6]
    assert read_sentences(pd.DataFrame(sentences.table())).table() == sentences.table()


def test_regions_under_own_headers_keep_the_files_order(read):
    text = "Nr,Part,Words,distractors\n1,s,The deer,x-x-x came\n1,v,ran.,sofa."
    (sentence,) = read(text, {"item": "Nr", "region": "Part", "content": "Words"})
    assert (sentence.text, sentence.regions) == ("The deer ran.", ("s", "s", "v"))
    assert sentence.distractors == ("x-x-x", "came", "sofa.")


def test_without_spaces_each_region_is_a_segment(read):
    text = "item,region,content\n1,s,I\n1,v,ran.\n2,s,我\n2,v,喜欢\n2,o,猫\n2,end,。"
    english, chinese = read(text)
    assert (english.words, chinese.words) == (("I", "ran."), ("我", "喜欢", "猫。"))
    assert (chinese.text, chinese.regions) == ("我喜欢猫。", ("s", "v", "o"))


def test_a_response_table_serves_as_a_list_without_its_participants(read):
    text = "ID,Text,verb,rating\nann,Dogs bark.,bark,7\nbo,Dogs bark.,bark,6\nbo,I ran.,run,7"
    sentences = read(text, {"sentence": "Text", "participant": "ID"}, strict=False)
    assert sentences.table() == {"sentence": ["Dogs bark.", "I ran."], "verb": ["bark", "run"]}
    assert sentences.repeated == 1


@pytest.mark.parametrize(
    ("text", "row", "cause"),
    [
        ("sentence,critical\nA b.,2\nC d.,3", 3, "critical position is 3"),
        ("sentence,critical\nA b.,0", 2, "critical position is 0"),
        ("sentence,critical\nA b.,1.5", 2, "'1.5'"),
        ("sentence,regions,critical\nA b.,s v,verb", 2, "'verb'"),
        ("sentence,regions\nA b c.,s v", 2, "'regions' has 2"),
        ("sentence,distractors\nA b.,x-x-x", 2, "'distractors' has 1"),
        ("sentence,segments\nA b.,A | c.", 2, "segments"),
        ("item,sentence\n1,A b.\n2,", 3, "empty"),
        (f"sentence\n{'a ' * 10_001}", 2, "20,000"),
        ("sentence,condition\nA b.,x\nA b.,y", 3, "row 2"),
        ("sentence,critical\nA b.,1\nA b.,2", 3, "'critical'"),
        ("text\nA b.", 1, "'sentence'"),
        ("region,content\ns,A", 2, "'item'"),
        ("item,region_number,content\n1,1,A\n1,1,b.", 3, "row 2"),
        ("item,region,content\n1,s,A\n1,v,b.\n1,s,A\n1,v,c.", 4, "row 2"),
        ("item,region,content\n1,s,A\n1,v,b.\n2,s,C\n22,v,d.", 4, "'C'"),
        ("item,region_number,content\n1,first,A", 2, "'first'"),
        ("item,region_number,content,critical\n1,1,A,\n1,2,b.,1", 2, "critical region"),
        ("item,region,content,answer\n1,s,A,yes\n1,v,b.,no", 2, "'answer'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_list_gets_one_error_with_file_and_row(read, text, row, cause):
    with pytest.raises(InputError, match=rf"^\S*list.csv, row {row}: (?!.*list.csv).*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("cells", "check"),
    [
        (",,", "check_distractors"),
        ("x-x-x d.,,", "check_distractors"),
        (",Is it?,", "check_questions"),
        (",,no", "check_questions"),
    ],
)
def test_what_only_people_need_is_checked_on_request(read, cells, check):
    text = "sentence,distractors,question,answer\nA b.,x-x-x e.,Is it?,no"
    getattr(read(text), check)()
    with pytest.raises(InputError, match=r"list\.csv, row 3"):
        getattr(read(f"{text}\nC d.,{cells}"), check)()


def test_a_word_must_match_its_sentence():
    sentence = Sentence("It isn't here.")
    sentence.check_word(2, "ISN\u2019T")
    sentence.check_word(3)
    for position, word in [(0, ""), (4, ""), (1, "isn't"), (3, "here")]:
        with pytest.raises(InputError, match=str(position)):
            sentence.check_word(position, word)


def test_a_list_shows_its_kind_by_its_headers():
    def kind(*headers, **columns):
        return is_sentence_list(pd.DataFrame(columns=list(headers)), columns)

    assert all([kind("Sentence", "target"), kind("item", "content"), kind("x", sentence="X")])
    assert not any([kind("sentence", "target", "rival"), kind("x"), is_sentence_list("question")])
    assert kind("sentence", sentence="A response table's header")
    assert not kind("sentence", "phrase", "picture")
