"""Corpora of tokenized documents: DocRED and DyGIE."""

from itertools import accumulate, pairwise

from ..fields import ID, Item, expect_list, expect_row, get, get_list
from ..offsets import Words
from ..record import DataError, Entity, Link, Record
from ..report import Note


def read_docred(item: Item, note: Note) -> Record:
    record, words, bounds = _document(item, "sents")
    record.id, record.level = get(item, "title", ID, None), "entity"
    firsts = []
    for cluster, mentions in enumerate(get_list(item, "vertexSet", list)):
        if not mentions:
            raise DataError(f"entity {cluster} of 'vertexSet' has no mentions.")
        firsts.append(len(record.entities))
        for mention in expect_list(mentions, dict, "an entity of 'vertexSet'"):
            sentence = get(mention, "sent_id", int)
            start, end = expect_row(get(mention, "pos", list), (int, int), "'pos'")
            if not 0 <= sentence < len(bounds) - 1:
                raise DataError(f"a mention is in sentence {sentence}, which is missing.")
            first, after = bounds[sentence : sentence + 2]
            if not 0 <= start < end <= after - first:
                raise DataError(f"'pos' {[start, end]} is no span of sentence {sentence}.")
            span = words.range(first + start, first + end)
            record.entities.append(Entity(*span, get(mention, "type", str, ""), "", str(cluster)))
    for triple in get_list(item, "labels", dict, []):
        head, tail, label = get(triple, "h", int), get(triple, "t", int), get(triple, "r", str)
        for index in (head, tail):
            if not 0 <= index < len(firsts):
                raise DataError(f"the relation {label!r} refers to the missing entity {index}.")
        record.relations.append(Link(firsts[head], firsts[tail], label))
    return record


def read_dygie(item: Item, note: Note) -> Record:
    """Token offsets count through the whole document, and ends are inclusive."""
    record, words, _ = _document(item, "sentences")
    record.id = get(item, "doc_key", ID, None)
    clusters = {
        tuple(expect_row(span, (int, int), "a span of 'clusters'")): str(number)
        for number, cluster in enumerate(get_list(item, "clusters", list, []))
        for span in cluster
    }
    indices: dict[tuple[int, int], int] = {}

    def add(start: int, end: int, label: str) -> None:
        indices.setdefault((start, end), len(record.entities))
        cluster = clusters.get((start, end), "")
        record.entities.append(Entity(*words.range(start, end + 1), label, cluster=cluster))

    for row in _rows(item, "ner"):
        add(*expect_row(row, (int, int, str), "an entity of 'ner'"))
    for row in _rows(item, "relations"):
        *ends, label = expect_row(row, (int, int, int, int, str), "a relation")
        head, tail = (ends[0], ends[1]), (ends[2], ends[3])
        for span in (head, tail):
            if span not in indices:
                note("relation argument that is not among the entities: added, with no type")
                add(*span, "")
        record.relations.append(Link(indices[head], indices[tail], label))
    for _ in clusters.keys() - indices.keys():
        note("coreference mention that is not an entity: left out")
    for _ in _rows(item, "events"):
        note("event: left out")
    return record


def _document(item: Item, key: str) -> tuple[Record, Words, list[int]]:
    """The record of a list of sentences, its words, and each sentence's first token."""
    sentences = [expect_list(words, str, "a sentence") for words in get_list(item, key, list)]
    words = Words([word for sentence in sentences for word in sentence])
    bounds = list(accumulate(map(len, sentences), initial=0))
    ranges = [words.range(start, end) for start, end in pairwise(bounds) if start < end]
    return Record(words.text, tokens=words.tokens, sentences=ranges), words, bounds


def _rows(item: Item, key: str) -> list[object]:
    return [row for sentence in get_list(item, key, list, []) for row in sentence]
