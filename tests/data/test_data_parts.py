"""Cutting, joining and splicing records keeps all that they say."""

from dataclasses import replace

import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_reegat.data import Entity, Link, Record, record_from_json, record_to_json
from spacy_reegat.data.parts import join, split
from spacy_reegat.training.datasets import passages
from spacy_reegat.training.negatives import splice

BLANK = spacy.blank("en")
SENTENCE = "Ada joined Acme. "
SIZE = len(SENTENCE)


def story(sentences, **fields):
    entities = [
        Entity(i * SIZE + start, i * SIZE + end, label, cluster=label)
        for i in range(sentences)
        for start, end, label in ((0, 3, "PER"), (11, 15, "ORG"))
    ]
    return Record(SENTENCE * sentences, entities, **fields)


@given(st.sets(st.tuples(st.integers(0, 35), st.integers(1, 3)), max_size=6), st.integers(5, 90))
def test_parts_keep_every_field(pairs, limit):
    pairs = sorted((head, head + step) for head, step in pairs)
    links = [Link(h, t, "r", evidence=(h // 2 * SIZE, (t // 2 + 1) * SIZE - 1)) for h, t in pairs]
    whole = story(20, relations=links, judged=pairs, unjudged=[(t, h) for h, t in pairs])
    whole = replace(whole, judged_labels=["r"], judged_types=["PER"], level="sentence")
    parts = split(whole, limit)
    assert len(parts) > 1 and join(whole, parts) == whole
    for _, part in parts:
        record_from_json(record_to_json(part))
        assert part.judged == [(r.head, r.tail) for r in part.relations]
        assert part.unjudged == [(r.tail, r.head) for r in part.relations]
        assert (part.judged_labels, part.judged_types, part.level) == (["r"], ["PER"], "sentence")


def test_clusters_that_parts_bring_stay_apart_and_given_entities_are_not_doubled():
    whole = story(2)
    whole.entities[::2] = [replace(entity, cluster="") for entity in whole.entities[::2]]
    parts = split(whole, SIZE)
    for _, part in parts:
        part.entities[0] = replace(part.entities[0], cluster="0")
    first, firm, second, same = (entity.cluster for entity in join(whole, parts).entities)
    assert "" != first != second != "" and firm == same == "ORG"


def test_a_long_text_in_which_names_repeat_is_cut_and_teaches_no_false_negative():
    parts = passages(story(600, relations=[Link(0, 1199, "r")], level="entity"), BLANK)
    assert len(parts) > 5 and sum(len(part.relations) for part in parts) == 1
    for part in parts:
        (pair,) = [(r.head, r.tail) for r in part.relations] + part.unjudged
        assert [part.entities[index].cluster for index in pair] == ["PER", "ORG"]


def test_records_with_references_are_cut_only_if_very_long():
    for sentences, is_cut in ((300, False), (1500, True)):
        referring = story(sentences)
        referring.entities[2] = replace(referring.entities[2], label="_REF")
        for record in (referring, story(sentences, level="sentence")):
            assert (len(passages(record, BLANK)) > 1) == is_cut


def test_spliced_halves_keep_what_each_judged():
    half = story(1, relations=[Link(0, 1, "r", evidence=(0, 16))], unjudged=[(1, 0)])
    other = replace(half, text="Bob joined Apex. ", judged=[(0, 1)], judged_labels=["r"])
    (both,) = splice([half, other], "en")
    assert record_from_json(record_to_json(both)).unjudged == [(1, 0), (3, 2)]
    assert len({entity.cluster for entity in both.entities}) == 4
    assert len(both.judged) == 11 and both.judged_labels == ["r"]
    for link in both.relations:
        head, tail = both.entities[link.head], both.entities[link.tail]
        assert link.evidence[0] == head.start and 0 <= link.evidence[1] - tail.end <= 1
