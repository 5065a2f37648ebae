import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest
import spacy
import toy
from test_pipe import TEXTS, WORKERS, scores
from toy import triples
from typer.testing import CliRunner

from spacy_reegat.cli import app
from spacy_reegat.pipeline.quantize import quantize, torch_shims


@pytest.fixture(scope="module")
def int8_dir(trained_dir, toy_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("int8")
    arguments = ["quantize", str(trained_dir), "-o", str(path), "--dev", str(toy_file)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert "F1, end to end" in result.output and "Words a second" in result.output
    assert isinstance(CliRunner().invoke(app, arguments).exception, FileExistsError)
    return path


@pytest.fixture(scope="module")
def nlp(int8_dir):
    return spacy.load(int8_dir)


def test_int8_agrees_with_the_original_ner_included(nlp, trained_dir):
    before, after = list(spacy.load(trained_dir).pipe(TEXTS)), list(nlp.pipe(TEXTS))
    assert list(map(triples, after)) == list(map(triples, before))
    assert scores(after) == pytest.approx(scores(before), abs=0.05)
    error = np.linalg.norm(after[0].tensor - before[0].tensor) / np.linalg.norm(before[0].tensor)
    assert 0 < error < 0.1
    assert scores(pickle.loads(pickle.dumps(nlp)).pipe(TEXTS)) == scores(after)


def test_a_docs_result_does_not_depend_on_its_batch(nlp):
    for text, together in zip(TEXTS, nlp.pipe(TEXTS)):
        np.testing.assert_allclose(nlp(text).tensor, together.tensor, atol=1e-5)


def test_no_pair_of_products_can_saturate_sixteen_bits(nlp):
    graph = onnx.load_from_string(torch_shims(nlp)[0].module.transformer.graph.numpy().tobytes())
    used = {node.input[1] for node in graph.graph.node if node.op_type == "MatMulIntegerToFloat"}
    weights = [onnx.numpy_helper.to_array(t) for t in graph.graph.initializer if t.name in used]
    assert len(weights) == 6
    assert 2 * 255 * max(int(np.abs(weight).max()) for weight in weights) < 2**15


def test_int8_refuses_training_and_a_second_quantizing(nlp):
    with pytest.raises(ValueError, match="cannot be trained"):
        nlp.update(toy.examples(nlp, toy.corpus()))
    with pytest.raises(ValueError, match="already in int8"):
        quantize(nlp)
    with pytest.raises(ValueError, match="Only a pipeline on spacy-reegat.Encoder.v1"):
        quantize(spacy.blank("en"))


def test_int8_in_forked_workers(int8_dir):
    command = [sys.executable, "-c", WORKERS, int8_dir, "fork"]
    assert subprocess.run(command, timeout=200).returncode == 0


def test_an_encoder_of_another_family_runs_and_quantizes(encoder, tmp_path):
    from transformers import AutoTokenizer, DistilBertConfig, DistilBertModel

    AutoTokenizer.from_pretrained(encoder).save_pretrained(tmp_path)
    config = DistilBertConfig(vocab_size=99, dim=32, hidden_dim=64, n_layers=1, n_heads=2)
    DistilBertModel(config).save_pretrained(tmp_path)
    nlp = toy.fit(toy.pipeline(tmp_path, threshold=0.0), toy.corpus(), steps=2)

    def vectors():
        layer = nlp.get_pipe("reegat_rel").model.get_ref("tok2vec")
        return np.concatenate(layer.predict([nlp.make_doc(text) for text in TEXTS]))

    before = vectors()
    quantize(nlp)
    np.testing.assert_allclose(vectors(), before, atol=0.1)
