"""The component in training."""

from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch
import toy
from spacy.tokens import Span
from spacy.training import Example
from thinc.api import SGD, Adam, RAdam
from toy import record, triples

from spacy_reegat import Relation
from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.gold import Gold
from spacy_reegat.layers.optimizer import FusedAdamW
from spacy_reegat.nn.loss import cross_entropy, pool_bags
from spacy_reegat.pairs.candidates import Reach, nearby_pairs
from spacy_reegat.pairs.targets import GoldMentions, Targets
from spacy_reegat.pairs.windows import Window


def learned(nlp, records):
    toy.fit(nlp, records)
    return [triples(nlp(example.predicted)) for example in toy.examples(nlp, records)]


def test_several_labels_and_both_directions_on_a_pair(encoder):
    records = [record("Ada of Acme", (0, "founded", 1), (0, "leads", 1), (1, "pays", 0))]
    assert learned(toy.pipeline(encoder), records) == [
        [("Ada", "founded", "Acme"), ("Ada", "leads", "Acme"), ("Acme", "pays", "Ada")]
    ]


def test_pairs_across_sentences(encoder):
    nlp = toy.pipeline(encoder, model={"mark_entities": True})
    records = [record("Ada is in. Bob joined Acme.", (0, "sued", 2))]
    assert learned(nlp, records) == [[("Ada", "sued", "Acme")]]
    assert nlp.get_pipe("reegat_rel").reach == Reach(1, 64, cross_paragraphs=False)


def test_nested_entities_from_a_span_group(encoder):
    entities = [Entity(0, 12, "ORG"), Entity(8, 12, "LOC")]
    records = [Record("Acme of Oslo", entities, [Link(0, 1, "based_in")])]
    nlp = toy.pipeline(encoder, spans_key="nested")
    assert learned(nlp, records) == [[("Acme of Oslo", "based_in", "Oslo")]]


def loss_of(item, logits, binary=False):
    (example,) = toy.examples(spacy.blank("en"), [item])
    mentions = GoldMentions(example.predicted, Gold(example.reference))
    pairs = mentions.judged(nearby_pairs(mentions, Reach(0, 64)))
    targets = Targets(["a", "b"], [Window(mentions, 0, len(mentions), pairs)])
    rows, bags, truth, judged, _ = map(torch.from_numpy, targets.arrays())
    scores = torch.tensor([logits(*pair) for pair in pairs.tolist()]).float().requires_grad_()
    loss = cross_entropy(pool_bags(scores[rows], bags, len(truth)), truth, judged, binary=binary)
    loss.backward()
    return loss.item(), dict(zip(map(tuple, pairs.tolist()), scores.grad.numpy()))


@pytest.mark.parametrize("binary", [False, True])
def test_the_loss_is_cross_entropy(binary):
    loss, gradient = loss_of(record("Ada of Acme", (0, "b", 1)), lambda h, t: [h - 0.5, 2], binary)
    logits = torch.tensor([[-0.5, 2], [0.5, 2]], requires_grad=True)
    functional = torch.nn.functional
    if binary:
        truth = torch.tensor([[0.0, 1], [0, 0]])
        expected = functional.binary_cross_entropy_with_logits(logits, truth, reduction="sum")
    else:
        with_none = functional.pad(logits, (0, 1))
        expected = functional.cross_entropy(with_none, torch.tensor([1, 2]), reduction="sum")
    expected.backward()
    assert loss == pytest.approx(expected.item())
    np.testing.assert_allclose([gradient[0, 1], gradient[1, 0]], logits.grad, atol=1e-6)


def test_unjudged_pairs_have_no_loss():
    item = record("Ada of Acme in Oslo", (0, "a", 1), judged=[(0, 1), (1, 2)])
    assert set(loss_of(item, lambda h, t: [0, 0])[1]) == {(0, 1), (1, 2)}


def test_one_mention_pair_satisfies_a_relation_between_entities():
    item = record("Ada sued Ada of Acme", (0, "a", 2), level="entity")
    item.entities = [replace(e, cluster=item.text[e.start : e.end]) for e in item.entities]

    def logits(head, tail):
        return [20 if (head, tail) == (1, 2) else -20, -20]

    assert loss_of(item, logits)[0] == pytest.approx(0, abs=1e-4)
    assert loss_of(replace(item, level="mention"), logits)[0] > 30


def test_the_mentions_of_an_entity_share_the_gradient_by_softmax():
    item = record("Ada sued Ada of Acme", (0, "a", 2), level="entity")
    item.entities = [replace(e, cluster=item.text[e.start : e.end]) for e in item.entities]
    _, gradient = loss_of(item, lambda head, tail: [np.log(3) * head - np.log(3), 0], binary=True)
    assert [gradient[0, 2][0], gradient[1, 2][0]] == pytest.approx([-0.5 / 4, -0.5 * 3 / 4])


def test_a_relation_of_a_sentence_is_false_in_the_next():
    item = record("Ada joined Acme. Ada sued Acme.", (0, "a", 1), level="sentence")
    item.entities = [replace(e, cluster=item.text[e.start : e.end]) for e in item.entities]
    _, gradient = loss_of(item, lambda head, tail: [0, 0], binary=True)
    assert gradient[0, 1][0] < 0 < gradient[2, 3][0]


@pytest.mark.parametrize("binary", [False, True])
def test_an_unjudged_label_is_no_negative(binary):
    item = record("Ada of Acme", judged_labels=["a"])
    assert loss_of(item, lambda head, tail: [-20, 20], binary)[0] == pytest.approx(0, abs=1e-4)
    assert loss_of(item, lambda head, tail: [20, -20], binary)[0] > 30


@pytest.mark.parametrize("binary", [False, True])
def test_an_unjudged_pair_is_no_negative(binary):
    item = record("Ada of Acme", unjudged=[(0, 1)])
    _, gradient = loss_of(item, lambda head, tail: [1, 1], binary)
    assert np.abs(gradient[0, 1]).max() < 1e-6 < gradient[1, 0].min()


def test_data_without_relations_is_named(encoder):
    with pytest.raises(ValueError, match="has no relations.*store_user_data"):
        toy.fit(toy.pipeline(encoder), [record("Ada sued Acme.")])


def test_an_unknown_label_is_named(encoder):
    nlp = toy.fit(toy.pipeline(encoder), toy.corpus(), steps=0)
    with pytest.raises(ValueError, match="Unknown relation label 'sued'.*Ada sued"):
        nlp.update(toy.examples(nlp, [record("Ada sued Acme.", (0, "sued", 1))]))
    with pytest.raises(ValueError, match="once initialized"):
        nlp.get_pipe("reegat_rel").add_label("sued")


def test_a_relation_to_a_missing_entity_is_named(encoder):
    nlp = toy.pipeline(encoder)
    gold = nlp.make_doc("Ada joined Acme.")
    gold.ents = [Span(gold, 0, 1, "PER")]
    gold._.relations = [Relation(gold[0:1], gold[2:3], "works_for")]
    with pytest.raises(ValueError, match="'Acme', which is not among the entities"):
        nlp.initialize(lambda: [Example(nlp.make_doc(gold.text), gold)])


def test_an_entity_inside_a_token_is_named_and_still_learned(encoder):
    nlp = toy.pipeline(encoder)
    gold = toy.examples(nlp, [record("Ada joined xAcme", (0, "works_for", 1))])[0].reference
    batch = [Example(nlp.make_doc(gold.text), gold)]
    with pytest.warns(UserWarning, match="1 gold entities miss token boundaries.*'Acme'"):
        optimizer = nlp.initialize(lambda: batch, sgd=Adam(0.01, use_averages=False))
    for _ in range(30):
        nlp.update(batch, sgd=optimizer)
    doc = nlp.make_doc(gold.text)
    doc.ents = [Span(doc, 0, 1, "PER"), Span(doc, 2, 3, "ORG")]
    assert triples(nlp(doc)) == [("Ada", "works_for", "xAcme")]


def test_a_relation_out_of_reach_is_reported_and_counts_as_a_miss(encoder):
    nlp = toy.pipeline(encoder, max_sentence_gap=0)
    records = [record("Ada joined Acme. Bob is in.", (0, "works_for", 1), (2, "works_for", 1))]
    with pytest.warns(UserWarning, match="1 gold relations have no candidate.*'Bob' works_for"):
        toy.fit(nlp, records)
    assert nlp.evaluate(toy.examples(nlp, records))["rel_micro_r"] == 0.5


@pytest.mark.parametrize("texts", [["", ""], ["", "Ada is in."]])
def test_a_batch_without_pairs_still_trains_the_shared_encoder(trained_dir, texts):
    nlp = spacy.load(trained_dir)
    weight = nlp.get_pipe("tok2vec").model.shims[0].module.transformer.model.encoder
    losses = nlp.update(toy.examples(nlp, map(record, texts)), sgd=False)
    assert losses["reegat_rel"] == 0
    assert (next(weight.parameters()).grad is not None) == any(texts)


def test_training_leaves_the_predicted_doc_alone(encoder):
    nlp = toy.fit(toy.pipeline(encoder), toy.corpus(), steps=0)
    gold = toy.examples(nlp, toy.corpus())[0].reference
    example = Example(nlp.make_doc(gold.text), gold)
    assert nlp.get_pipe("reegat_rel").update([example])["reegat_rel"] > 0
    assert not example.predicted.has_annotation("ENT_IOB")


@pytest.mark.parametrize(
    "optimizer", [Adam(use_averages=True), SGD(0.1), RAdam(use_averages=False)]
)
def test_optimizer_settings_that_cannot_be_honoured_are_refused(optimizer):
    with pytest.raises(ValueError, match="train with AdamW"):
        FusedAdamW(torch.nn.Linear(2, 2), optimizer).step(1.0)


def test_optimizer_settings_are_honoured():
    torch.manual_seed(0)
    ours, theirs = torch.nn.Linear(3, 3, bias=False), torch.nn.Linear(3, 3, bias=False)
    theirs.load_state_dict(ours.state_dict())
    source = Adam(0.2, beta1=0.8, beta2=0.9, eps=0.1, L2=0.3, grad_clip=2.0, use_averages=False)
    fused = FusedAdamW(ours, source)
    stock = torch.optim.AdamW(theirs.parameters(), 0.1, (0.8, 0.9), 0.1, 0.3)
    for size in (10.0, 0.1):
        theirs.weight.grad = size * torch.randn(3, 3)
        ours.weight.grad = theirs.weight.grad.clone()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 2.0)
        stock.step()
        fused.step(0.5)
    torch.testing.assert_close(ours.weight, theirs.weight)
