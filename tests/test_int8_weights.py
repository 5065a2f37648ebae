"""Weights that are stored in int8, as the ready-made ones are, predict in int8."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from spacy.vocab import Vocab
from thinc.api import Adam

from spacy_reegat.layers import encoder as encoder_module
from spacy_reegat.layers import shipped
from spacy_reegat.layers.encoder import build_encoder, get_shim
from spacy_reegat.nn.int8_product import Int8Product, weight_limit
from spacy_reegat.nn.narrow import is_narrow
from spacy_reegat.nn.weights import quantize_rows
from spacy_reegat.pipeline.labels import text_doc

pytestmark = pytest.mark.skipif(not weight_limit(), reason="this CPU has no int8 kernel")

TEXTS = [
    "Ingrid Solheim , a chemist who grew up by the sea , founded Nordvik Energy in 2009 .",
    "She left .",
    "Tomas Berg stayed .",
    "He left .",
]


@pytest.fixture(scope="module")
def docs():
    return [text_doc(Vocab(), text) for text in TEXTS]


@pytest.fixture(scope="module")
def wide():
    return build_encoder(shipped.NAME, int8=False).initialize()


@pytest.fixture(scope="module")
def quick():
    return build_encoder(shipped.NAME).initialize()


def vectors(model, docs):
    return np.concatenate(model.predict(docs))


def test_it_is_near_float32(quick, wide, docs):
    expected = vectors(wide, docs)
    error = np.linalg.norm(vectors(quick, docs) - expected) / np.linalg.norm(expected)
    assert 0 < error < (0.04 if weight_limit() == 127 else 0.1)


def test_no_bit_depends_on_the_batch(quick, docs, monkeypatch):
    together = vectors(quick, docs)
    assert (np.concatenate([vectors(quick, [doc]) for doc in docs]) == together).all()
    monkeypatch.setattr(encoder_module, "_TOKENS_PER_GROUP", 8)
    assert (vectors(quick, docs) == together).all()


def test_saving_and_pickling_lose_nothing(quick, docs):
    assert get_shim(quick).to_bytes() == shipped.saved_shims("tok2vec")[0]
    assert (vectors(pickle.loads(pickle.dumps(quick)), docs) == vectors(quick, docs)).all()


def test_on_a_cpu_without_the_kernel_it_is_float32(quick, wide, docs, monkeypatch):
    monkeypatch.setattr("spacy_reegat.layers.encoder_shim.weight_limit", lambda: 0)
    assert (vectors(pickle.loads(pickle.dumps(quick)), docs) == vectors(wide, docs)).all()


def test_on_a_gpu_it_is_float32(quick, monkeypatch):
    shim = get_shim(quick.copy())
    monkeypatch.setattr(torch.nn.Module, "to", lambda module, _: module)
    shim.to_device("gpu", 0)
    assert {tensor.dtype for tensor in shim.module.state_dict().values()} == {torch.float32}


def test_training_goes_on_from_the_stored_weights(quick, wide, docs):
    model = quick.copy()
    outputs, backprop = model.begin_update(docs[1:])
    assert not is_narrow(get_shim(model).module)
    assert (vectors(model, docs) == vectors(wide, docs)).all()
    backprop([np.ones_like(output) for output in outputs])
    parameters = dict(get_shim(model).module.named_parameters())
    assert [name for name, p in parameters.items() if p.grad is None] == [
        "transformer.model.embeddings.word_embeddings.weight"
    ]
    assert list(parameters) == list(dict(get_shim(wide).module.named_parameters()))
    model.finish_update(Adam(use_averages=False))
    trained = vectors(model, docs)
    assert abs(trained - vectors(wide, docs)).max() > 0.01
    assert (vectors(build_encoder().from_bytes(model.to_bytes()), docs) == trained).all()


@pytest.mark.parametrize("follows_gelu", [False, True])
def test_a_product_takes_huge_tiny_and_empty_rows(follows_gelu):
    torch.manual_seed(0)
    weight, scale = quantize_rows(torch.randn(48, 64), 127)
    rows = torch.randn(5, 64) * torch.tensor([[1e4], [10], [1], [1e-6], [0]])
    rows, bias = torch.nn.functional.gelu(rows) if follows_gelu else rows, torch.randn(48)
    got = Int8Product(weight, scale, bias, None if follows_gelu else torch.randn(99, 64))(rows)
    error = (got - (rows @ (weight * scale).T + bias)).norm(dim=1)
    assert (error < 0.03 * 7 * rows.norm(dim=1).clamp(min=1)).all()


def test_a_cpu_that_would_overflow_gets_smaller_weights():
    code = f"import {weight_limit.__module__} as product; assert product.weight_limit() == 63"
    without_vnni = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", code], env=without_vnni, check=True)
