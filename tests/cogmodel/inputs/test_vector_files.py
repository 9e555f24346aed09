import numpy as np
import pytest

from cogmodel import InputError
from cogmodel.inputs.vector_files import read_vectors
from cogmodel.inputs.word_vectors import PAPER_WORDS
from simulations.phrase import load_model
from simulations.phrase.__main__ import main

pytest.importorskip("gensim", reason="needs gensim, which has no wheel for this Python")

from gensim import downloader, utils
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

WORDS = ["blue", "ball"]
FORMATS = {
    "text.txt": lambda v, path: v.save_word2vec_format(path),
    "glove.txt": lambda v, path: v.save_word2vec_format(path, write_header=False),
    "binary.bin": lambda v, path: v.save_word2vec_format(path, binary=True),
    "binary.gz": lambda v, path: v.save_word2vec_format(path, binary=True),
    "gensim.kv": lambda v, path: v.save(path),
}


def save(folder, name, others=20):
    keys = ["één", *WORDS, *(f"word{n}" for n in range(others))]
    vectors = KeyedVectors(12)
    vectors.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 12)))
    FORMATS[name](vectors, str(folder / name))
    return folder / name, vectors


@pytest.mark.parametrize("name", FORMATS)
def test_formats(tmp_path, name):
    path, vectors = save(tmp_path, name)
    trusted = name == "gensim.kv"
    read = read_vectors(path, WORDS, trusted=trusted)
    np.testing.assert_array_equal(list(read.values()), vectors[WORDS])
    with pytest.raises(InputError, match="no vector for 'red'"):
        read_vectors(path, ["blue", "red"], trusted=trusted)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["vectors.kv", "vectors.txt", "vectors.bin.gz"])
def test_a_pickle_is_opened_only_if_it_is_trusted(tmp_path, monkeypatch, capsys, name):
    vectors, path = KeyedVectors(12), str(tmp_path / name)
    vectors.add_vectors(list(PAPER_WORDS), np.random.default_rng(0).normal(size=(10, 12)))
    vectors.save(path)
    opened, unpickle = [], utils.unpickle
    monkeypatch.setattr(utils, "unpickle", lambda file: opened.append(file) or unpickle(file))
    out = tmp_path / "out"
    command = ["--study", "mixed", "--input", "word2vec", "--vectors", path, "--out", str(out)]
    assert (main(command), opened, out.exists()) == (2, [], False)
    assert "--trust-vectors" in capsys.readouterr().err
    if name == "vectors.kv":
        brief = ["--runs", "1", "--updates", "2", "--jobs", "1", "--engine", "torch"]
        assert main([*command, *brief, "--save-weights", "--trust-vectors"]) == 0
        with pytest.raises(InputError, match="trust_vectors=True"):
            load_model(out, vectors=path)
        load_model(out, vectors=path, trust_vectors=True)
        assert opened == [path, path]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kept", [0, 0.5, 0.93])
def test_truncated_files(tmp_path, name, kept):
    path, _ = save(tmp_path, name)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{name}: .*truncated"):
        read_vectors(path, WORDS, trusted=True)


def test_text_with_tabs_and_blank_rows(tmp_path):
    path, vectors = save(tmp_path, "text.txt")
    text = path.read_text(encoding="utf-8").replace(" ", "\t").replace("\n", "\r\n\r\n")
    path.write_text(text, encoding="utf-8-sig")
    np.testing.assert_array_equal(list(read_vectors(path, WORDS).values()), vectors[WORDS])


def test_fasttext(tmp_path):
    model = FastText([WORDS] * 5, vector_size=8, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "fasttext.bin"))
    read = read_vectors(tmp_path / "fasttext.bin", WORDS)
    np.testing.assert_allclose(list(read.values()), model.wv[WORDS], atol=1e-7)


def test_a_large_file_is_read_only_as_far_as_needed(tmp_path):
    path, vectors = save(tmp_path, "text.txt", others=21_000)
    path.write_bytes(path.read_bytes().replace(b"\nword20900 ", b"\nword20900\n"))
    np.testing.assert_array_equal(read_vectors(path, WORDS)["ball"], vectors["ball"])
    with pytest.raises(InputError, match="row 20905"):
        read_vectors(path, ["red"])


def test_gensim_data_name(tmp_path, monkeypatch):
    path, vectors = save(tmp_path, "binary.gz")
    monkeypatch.setattr(downloader, "load", lambda name, return_path: {"glove-x-12": path}[name])
    np.testing.assert_array_equal(read_vectors("glove-x-12", WORDS)["blue"], vectors["blue"])
    with pytest.raises(InputError, match="no such file"):
        read_vectors("glove-x-12.txt", WORDS)


def test_conceptnet_gives_its_english_words(tmp_path, monkeypatch):
    keys = [f"/c/{language}/{word}" for language in ("de", "en", "fr") for word in WORDS]
    vectors, path = KeyedVectors(12), str(tmp_path / "numberbatch.gz")
    vectors.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 12)))
    vectors.save_word2vec_format(path)
    monkeypatch.setattr(downloader, "load", lambda name, return_path: path)
    read = read_vectors("conceptnet-numberbatch-17-06-300", WORDS)
    np.testing.assert_array_equal(list(read.values()), vectors[["/c/en/blue", "/c/en/ball"]])


def test_russian_vectors_are_refused_before_the_download(monkeypatch):
    monkeypatch.delattr(downloader, "load")
    with pytest.raises(InputError, match="Russian"):
        read_vectors("word2vec-ruscorpora-300", WORDS)
