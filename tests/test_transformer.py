"""The encoder, its kernels and its optimizer."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
import torch
from thinc.api import Adam
from transformers import AutoConfig, AutoModel, ByT5Tokenizer

from spacy_reegat.layers import shipped
from spacy_reegat.layers.encoder import build_encoder, get_shim
from spacy_reegat.layers.optimizer import FusedAdamW
from spacy_reegat.nn import kernels
from spacy_reegat.nn.kernels import PackedDropout, use_quick_kernels
from spacy_reegat.nn.transformer import Transformer

STORED = Path(__file__).parent / "stored/v1"
NLP = spacy.blank("en")
needs_bfloat16 = pytest.mark.skipif(
    not kernels.has_quick_bfloat16(torch.device("cpu")), reason="this CPU has no bfloat16"
)


@pytest.mark.parametrize("fixture", ["encoder", "byte_encoder"])
def test_packed_transformer_agrees_with_the_padded_one(fixture, request):
    path = request.getfixturevalue(fixture)
    packed = Transformer.from_pretrained(str(path)).train()
    for module in packed.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    stock = AutoModel.from_pretrained(path).eval()
    torch.manual_seed(0)
    ids, mask = torch.randint(5, 50, (3, 9)), torch.arange(9) < torch.tensor([[9], [5], [7]])
    got = packed(torch.stack([ids, ids % 2], dim=-1), mask)
    expected = stock(ids, attention_mask=mask).last_hidden_state[mask]
    torch.testing.assert_close(got, expected)
    with torch.inference_mode():
        predicted = packed.eval()(torch.stack([ids, ids % 2], dim=-1), mask)
    torch.testing.assert_close(predicted, expected)
    gradient = torch.randn_like(got)
    torch.autograd.backward([got, expected], [gradient, gradient])
    for name, parameter in packed.model.encoder.named_parameters():
        torch.testing.assert_close(parameter.grad, stock.encoder.get_parameter(name).grad)


def test_a_capital_reaches_the_second_segment_embedding(encoder):
    model = build_encoder(str(encoder)).initialize()
    segments = get_shim(model).module.transformer.model.embeddings.token_type_embeddings.weight
    (lower,), (upper,) = (model.predict([NLP(text)]) for text in ("ada left", "Ada left"))
    assert (lower == upper).all()
    segments.data[1, ::2] += 1
    assert (model.predict([NLP("ada left")])[0] == lower).all()
    assert abs(model.predict([NLP("Ada left")])[0] - lower).max() > 0.1


@pytest.mark.parametrize("model_type", ["t5", "xlnet", "gpt2"])
def test_a_model_that_generates_is_refused(model_type, tmp_path):
    AutoConfig.for_model(model_type).save_pretrained(tmp_path)
    with pytest.raises(ValueError, match=f"{model_type} model that generates text"):
        build_encoder(str(tmp_path)).initialize()


def test_a_tokenizer_without_offsets_is_refused(encoder, tmp_path):
    shutil.copytree(encoder, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("tok*"))
    ByT5Tokenizer().save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="no character offsets"):
        build_encoder(str(tmp_path)).initialize()


def test_weights_loaded_in_a_thread_go_to_the_models_device(encoder, monkeypatch):
    saved = get_shim(build_encoder(str(encoder)).initialize()).to_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("spacy_reegat.layers.shim.get_torch_default_device", lambda: "meta")
        shim = get_shim(build_encoder())
    with ThreadPoolExecutor() as pool:
        pool.submit(shim.from_bytes, saved).result()
    assert all(parameter.is_meta for parameter in shim.module.parameters())


@pytest.mark.parametrize("path", [STORED / "pipeline", STORED / "pipeline-int8", shipped.PATH])
def test_a_saved_pipeline_needs_no_transformers(path, monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "transformers"]:
        monkeypatch.setitem(sys.modules, name, None)
    nlp = spacy.load(path)
    assert nlp("Ada works for Acme.").tensor.any()


def test_quick_linear_agrees_with_the_stock_one(monkeypatch):
    monkeypatch.setattr(kernels, "_MIN_PRODUCTS", 1)
    layer, rows = torch.nn.Linear(24, 16), torch.randn(3, 7, 24)
    expected = layer(rows)
    use_quick_kernels(layer)
    with torch.inference_mode():
        torch.testing.assert_close(layer(rows), expected)


@needs_bfloat16
def test_bfloat16_linear_agrees_with_the_stock_one_and_can_be_changed_in_place():
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(24, 16), torch.randn(3, 7, 24, requires_grad=True)
    tensors, gradient = [rows, layer.weight, layer.bias], torch.randn(3, 7, 16)
    output = layer(rows) / 2
    expected = output, *torch.autograd.grad(output, tensors, gradient)
    use_quick_kernels(layer)
    assert type(layer) is kernels.OneDnnLinear
    with torch.autocast("cpu", torch.bfloat16):
        output = layer(rows).div_(2)  # as Longformer does
    assert output.dtype == torch.bfloat16
    got = output.float(), *torch.autograd.grad(output.float(), tensors, gradient)
    torch.testing.assert_close(got, expected, atol=0.03, rtol=0.02)


def test_a_torch_without_the_private_kernels_runs_the_stock_ones(monkeypatch):
    monkeypatch.setattr(torch.ops, "mkldnn", object())
    for name in ("get_capabilities", "_is_avx512_bf16_supported"):
        monkeypatch.delattr(torch.cpu, name, raising=False)
    monkeypatch.setattr(kernels, "_has_onednn", kernels._has_onednn.__wrapped__)
    layer = torch.nn.Linear(2, 2)
    use_quick_kernels(layer)
    assert type(layer) is torch.nn.Linear
    assert not kernels.has_quick_bfloat16.__wrapped__(torch.device("cpu"))


@pytest.mark.parametrize("scales_in_step", [True, False])
def test_the_gradient_is_clipped_as_a_whole(scales_in_step):
    layer = torch.nn.Linear(1, 1)
    layer.weight.grad, layer.bias.grad = torch.tensor([[30.0]]), torch.tensor([40.0])
    optimizer = FusedAdamW(layer, Adam(beta1=0.5, grad_clip=1.0, use_averages=False))
    if not scales_in_step:
        del optimizer.adam._step_supports_amp_scaling
    optimizer.step(1.0)
    means = [state["exp_avg"].item() for state in optimizer.adam.state.values()]
    assert means == pytest.approx([0.3, 0.4])


def test_packed_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = PackedDropout(0.3)(torch.ones(200_001))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
