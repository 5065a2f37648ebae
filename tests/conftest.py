import gc
import os
import string
import sys

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # idle threads must not spin beside another test process

import pytest
import torch
import toy
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")
torch.set_num_threads(1)

TINY = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny random BERT that takes 64 pieces."""
    from transformers import BertConfig, BertModel, BertTokenizer

    words = {word.strip(".").lower() for r in toy.corpus() for word in r.text.split()}
    letters = [prefix + c for c in string.ascii_lowercase + ".,[]" for prefix in ("", "##")]
    vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *sorted(words)]
    path = tmp_path_factory.mktemp("bert")
    ids = {piece: i for i, piece in enumerate(vocab)}
    BertTokenizer(ids, do_lower_case=True).save_pretrained(path)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocab), intermediate_size=64, max_position_embeddings=64, **TINY
    )
    BertModel(config).save_pretrained(path)
    return path


@pytest.fixture(scope="session")
def byte_encoder(tmp_path_factory):
    """The folder of a tiny random RoBERTa, to which each byte is a piece."""
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    vocab = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    path = tmp_path_factory.mktemp("roberta")
    RobertaTokenizer({piece: i for i, piece in enumerate(vocab)}, []).save_pretrained(path)
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=len(vocab),
        intermediate_size=64,
        max_position_embeddings=66,
        type_vocab_size=1,
        **TINY,
    )
    RobertaModel(config).save_pretrained(path)
    return path


@pytest.fixture(scope="session")
def fitted(encoder):
    """A pipeline of only reegat_rel that has learned the toy corpus. Do not change it."""
    return toy.fit(toy.pipeline(encoder), toy.corpus())


@pytest.fixture(scope="session")
def complete_dir(encoder, tmp_path_factory):
    """A saved pipeline of the ready-made kind: with references, and labels as text."""
    toy.complete(encoder).to_disk(path := tmp_path_factory.mktemp("complete"))
    return path


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    from spacy_reegat.output import write

    path = tmp_path_factory.mktemp("data") / "toy.jsonl"
    write(toy.corpus(), path)
    return path


@pytest.fixture(scope="session")
def trained_dir(encoder, toy_file, tmp_path_factory):
    """A pipeline with NER, saved by `reegat train`, that has learned the toy corpus."""
    from spacy_reegat.training.config import Options
    from spacy_reegat.training.train import train

    overrides = {
        "training.optimizer.learn_rate.initial_rate": 0.003,
        "training.max_steps": 200,
        "training.eval_frequency": 200,
        "training.dropout": 0.0,
        "components.tok2vec.model.learn_rate_scale": 1.0,
        "components.tok2vec.model.mixed_precision": False,
        "components.reegat_rel.model.mixed_precision": False,
        "components.reegat_rel.model.width": 16,
        "components.reegat_rel.model.head.hidden_width": 16,
    }
    options = Options(encoder=str(encoder), overrides=overrides)
    return train(toy_file, tmp_path_factory.mktemp("trained"), dev_path=toy_file, options=options)


@pytest.fixture
def reegat(monkeypatch, capsys):
    """Run the command, and return its output with its error message."""

    from spacy_reegat.cli import main

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["reegat", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        gc.unfreeze()
        assert bool(stop.value.code) == fails, stop.value.code
        return "".join(capsys.readouterr()) + str(stop.value.code or "")

    return run
