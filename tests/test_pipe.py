"""The component in use."""

import json
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
import toy
from spacy.language import Language
from spacy.tokens import Doc, Span
from toy import triples

from spacy_reegat import get_relations
from spacy_reegat.doc.relation import register_attribute
from spacy_reegat.nn.transformer import Transformer

TEXTS = [record.text for record in toy.corpus()[:8]]
HIRED = [("Acme", "based_in", "Oslo"), ("Ada", "works_for", "Acme")]


def scores(docs):
    return [r.score for doc in docs for r in doc._.relations]


@pytest.fixture(scope="module")
def nlp(trained_dir):
    return spacy.load(trained_dir)


def test_raw_text_goes_in_and_relations_come_out(nlp):
    assert triples(nlp("Acme of Oslo hired Ada.")) == HIRED
    assert triples(nlp("Ada sued Acme in Oslo.")) == []


def test_a_sentence_model_reads_each_sentence_alone(nlp):
    whole = nlp(" ".join(TEXTS))
    apart = list(nlp.pipe(TEXTS))
    assert triples(whole) == [triple for doc in apart for triple in triples(doc)]
    assert scores([whole]) == pytest.approx(scores(apart), abs=1e-4)


def test_a_saved_pipeline_needs_neither_its_encoder_nor_pickle(fitted, tmp_path):
    fitted.to_disk(tmp_path)
    gone = {"components.reegat_rel.model.tok2vec.name": "nowhere/nothing"}
    for loaded in (spacy.load(tmp_path, config=gone), pickle.loads(pickle.dumps(fitted))):
        got = loaded(toy.doc(loaded, TEXTS[3]))
        assert triples(got) == HIRED
        assert scores([got]) == scores([fitted(toy.doc(fitted, TEXTS[3]))])
    assert b'"dtype":"F32"' in (tmp_path / "reegat_rel" / "model").read_bytes()


def test_settings_can_be_overridden_on_loading(trained_dir):
    def count(text, **settings):
        config = {"components": {"reegat_rel": settings}}
        return len(spacy.load(trained_dir, config=config)(text)._.relations)

    everything = {"threshold": 0.0, "mutual": True}
    assert count(TEXTS[2], **everything) == 6
    assert count(TEXTS[2], **everything, multi_label=True) == 12
    assert count("Ada joined Acme. Bob joined Globex.", **everything, max_sentence_gap=1) == 12
    assert count(TEXTS[2], **everything, candidates={"type_pairs": [["PER", "LOC"]]}) == 1


def test_an_unseen_entity_type_does_not_derail_the_model(fitted):
    doc = toy.doc(fitted, TEXTS[3])
    doc.ents = [Span(doc, e.start, e.end, "NEW") for e in doc.ents]
    assert triples(fitted(doc)) == HIRED


@pytest.fixture(scope="module")
def eager(encoder):
    """Relates every pair."""
    return toy.fit(toy.pipeline(encoder, threshold=0.0, mutual=True), toy.corpus(), steps=0)


def test_a_leading_article_does_not_matter(eager):
    docs = [eager.make_doc("Ada joined the Acme.") for _ in range(2)]
    for doc, start in zip(docs, (2, 3)):
        doc.ents = [Span(doc, 0, 1, "PER"), Span(doc, start, 4, "ORG")]
    first, second = eager.pipe(docs)
    assert [r.tail.text for r in first._.relations] == ["the Acme", "Ada"]
    assert scores([first]) == pytest.approx(scores([second]), abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " ",
        "\n\n",
        "Ada  \n joined \t Acme",
        "😀😀😀",
        "עדה הצטרפה Acme",
        "Ada\x00 Acme",
        "\u200b",
    ],
)
def test_odd_text_works(nlp, text):
    (doc,) = nlp.pipe([text])
    assert doc.tensor.shape[0] == len(doc)
    assert all(0 <= r.score <= 1 for r in doc._.relations)


@pytest.mark.parametrize("filler", ["x" * 5000, "in of " * 400 + "in"], ids=["token", "sentence"])
def test_nothing_is_truncated(byte_encoder, filler):
    nlp = toy.fit(toy.pipeline(byte_encoder, threshold=0.0), toy.corpus(), steps=0)
    doc = nlp(toy.doc(nlp, f"{filler} Ada joined Acme"))
    assert [{r.head.text, r.tail.text} for r in doc._.relations] == [{"Ada", "Acme"}]
    (vectors,) = nlp.get_pipe("reegat_rel").model.get_ref("tok2vec").predict([doc])
    assert vectors.any(axis=1).all()


def test_two_thousand_entities_in_one_sentence(eager):
    words = ["Ada", *["of"] * 19] * 2000
    doc = Doc(eager.vocab, words=words, ents=["B-PER" if w == "Ada" else "O" for w in words])
    distances = Counter(abs(r.head.start - r.tail.start) for r in eager(doc)._.relations)
    assert distances == {20: 2 * 1999, 40: 2 * 1998, 60: 2 * 1997}


def test_five_hundred_labels(encoder):
    records = [toy.record("Ada joined Acme.", (0, f"label {i}", 1)) for i in range(500)]
    nlp = toy.fit(toy.pipeline(encoder, threshold=0.0, multi_label=True), records, steps=1)
    assert len({r.label for r in nlp(toy.doc(nlp, "Ada joined Acme."))._.relations}) == 500


@pytest.mark.parametrize("before", [True, False])
def test_entities_may_be_merged_before_or_after(eager, before):
    doc = eager.make_doc("Ada Bob joined Acme Globex.")
    doc.ents = [Span(doc, 0, 2, "PER"), Span(doc, 3, 5, "ORG")]
    merge = spacy.pipeline.merge_entities
    doc = eager(merge(doc)) if before else merge(eager(doc))
    assert [(r.head, r.tail) for r in doc._.relations] == [doc.ents, doc.ents[::-1]]


def test_an_untrained_pipe_says_so(encoder):
    for nlp in (toy.pipeline(encoder), spacy.blank("de")):
        if not nlp.pipe_names:
            nlp.add_pipe("reegat_rel")
        with pytest.raises(ValueError, match="untrained.*reegat train"):
            nlp("Ada joined Acme.")


def test_a_pipeline_without_entities_says_so_but_a_doc_without_is_fine(fitted):
    with pytest.raises(ValueError, match="nothing has set them.*entity_ruler"):
        fitted("Ada joined Acme.")
    assert fitted(toy.doc(fitted, "Nobody joined."))._.relations == ()


@Language.component("idle_finder")
def idle_finder(doc):
    return doc


def test_a_users_own_finder_may_leave_a_doc_untouched(encoder):
    nlp = spacy.blank("en")
    nlp.add_pipe("idle_finder")
    nlp.add_pipe("reegat_rel", config={"model": toy.model_config(encoder)})
    assert toy.fit(nlp, toy.corpus(), steps=0)("Nobody joined.")._.relations == ()


def test_another_librarys_attribute_is_left_alone(encoder, fitted):
    Doc.set_extension("theirs", default="kept")
    try:
        with pytest.warns(UserWarning, match="Another library holds doc._.theirs"):
            toy.pipeline(encoder, attribute="theirs")
        toy.pipeline(encoder, attribute="ours")
        doc = fitted(toy.doc(fitted, TEXTS[0]))
        assert doc._.theirs == "kept"
        assert doc._.ours == get_relations(doc) != ()
    finally:
        Doc.remove_extension("theirs")


def test_a_library_that_takes_the_attribute_by_force_keeps_it(fitted):
    Doc.set_extension("relations", default=None, force=True)
    try:
        doc = toy.doc(fitted, TEXTS[0])
        doc._.relations = [{"theirs": 1}]
        assert len(get_relations(fitted(doc))) == 1
        assert doc._.relations == [{"theirs": 1}]
    finally:
        Doc.remove_extension("relations")
        register_attribute("relations")


def test_threads_share_a_pipeline(nlp):
    with ThreadPoolExecutor(8) as pool:
        assert scores(pool.map(nlp, TEXTS * 8)) == scores(map(nlp, TEXTS * 8))


WORKERS = """
import multiprocessing, sys, spacy, torch
spacy.blank("en")
assert not spacy.tokens.Doc.has_extension("relations"), "being installed takes no attribute"
torch.set_num_threads(2)
nlp = spacy.load(sys.argv[1])
texts = ["Acme of Oslo hired Ada. " * 200] * 4
def run(**options):
    return [repr(doc._.relations) for doc in nlp.pipe(texts, batch_size=2, **options)]
alone = run()
for method in sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()}):
    multiprocessing.set_start_method(method, force=True)
    assert "works_for" in alone[0] and run(n_process=2) == alone, method
"""


def test_a_program_that_imports_only_spacy_and_then_starts_workers(trained_dir):
    subprocess.run([sys.executable, "-c", WORKERS, trained_dir], timeout=200, check=True)


def flip_a_weight(path):
    data = bytearray(path.read_bytes())
    data[-500] ^= 1
    path.write_bytes(data)


def replace_text(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("tok2vec/model", lambda p: p.write_bytes(p.read_bytes()[:9999]), "file is damaged"),
        ("reegat_rel/model", lambda p: p.write_bytes(b""), "file is damaged"),
        ("tok2vec/model", flip_a_weight, "do not match their checksum"),
        ("reegat_rel/model", replace_text(b"version\x02", b"version\x03"), "Upgrade spacy-reegat"),
        ("reegat_rel/cfg", lambda p: p.unlink(), "does not fit its model"),
        ("config.cfg", replace_text(b"width = 16", b"width = 18"), "does not fit config.cfg"),
    ],
)
def test_a_damaged_pipeline_gives_a_clear_error(trained_dir, tmp_path, file, damage, message):
    damage(shutil.copytree(trained_dir, tmp_path / "copy") / file)
    with pytest.raises(ValueError, match=message):
        spacy.load(tmp_path / "copy")


def test_a_saved_encoder_config_cannot_ask_for_remote_code(encoder):
    settings = json.loads((encoder / "config.json").read_text())
    settings["auto_map"] = {"AutoModel": "nowhere/nothing--code.Model"}
    settings["attn_implementation"] = settings["_attn_implementation"] = "nowhere/kernel"
    model = Transformer(json.dumps(settings | {"hidden_act": "relu"})).model
    assert type(model).__name__ == "BertModel"
    assert "nowhere" not in repr(vars(model.config))


WATCHED = """
import os, sys
written = []
def watch(event, arguments):
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) or event == "os.mkdir":
        written.append(str(arguments[0]))
    assert event not in ("pickle.find_class", "socket.connect"), arguments
import spacy, spacy_reegat, transformers.modeling_utils  # torch makes its cache folder here
sys.addaudithook(watch)
assert spacy.load(sys.argv[1])("Ada joined Acme.")._.relations
assert spacy_reegat.load()("Ingrid Solheim works for Nordvik Energy.")._.relations
print(*written, sep="\\n")
"""


def test_loading_writes_nothing_and_unpickles_nothing():
    int8 = Path(__file__).parent / "stored/v1/pipeline-int8"
    assert subprocess.check_output([sys.executable, "-B", "-c", WATCHED, int8]).split() == []
