"""Corpora of tokenized documents: DocRED and DyGIE."""

from itertools import accumulate, pairwise

from ..draft import Draft
from ..fields import ID, Item, expect_list, expect_row, get, get_list
from ..offsets import Words
from ..record import DataError, Record
from ..report import Note
from .token_spans import TokenSpans


def read_docred(item: Item, note: Note) -> Record:
    record, words, bounds = _document(item, "sents")
    record.id, record.level = get(item, "title", ID, None), "entity"
    draft = Draft(record, note)
    for cluster, mentions in enumerate(get_list(item, "vertexSet", list)):
        for mention in expect_list(mentions, dict, "an entity of 'vertexSet'"):
            with draft.entity(cluster, mention.get("type")) as add:
                sentence = get(mention, "sent_id", int)
                start, end = expect_row(get(mention, "pos", list), (int, int), "'pos'")
                if not 0 <= sentence < len(bounds) - 1:
                    raise DataError(f"a mention is in sentence {sentence}, which is missing.")
                first, after = bounds[sentence : sentence + 2]
                if not 0 <= start < end <= after - first:
                    raise DataError(f"'pos' {[start, end]} is no span of sentence {sentence}.")
                add(words.range(first + start, first + end), cluster=str(cluster))
    for triple in get_list(item, "labels", dict, []):
        draft.relate(triple.get("h"), triple.get("t"), triple.get("r"))
    return draft.finish()


def read_dygie(item: Item, note: Note) -> Record:
    """Token offsets count through the whole document."""
    record, words, _ = _document(item, "sentences")
    record.id = get(item, "doc_key", ID, None)
    clusters = {
        tuple(expect_row(span, (int, int), "a span of 'clusters'")): str(number)
        for number, cluster in enumerate(get_list(item, "clusters", list, []))
        for span in cluster
    }
    spans = TokenSpans(record, words, note, clusters)
    spans.add_rows(_rows(item, "ner"), _rows(item, "relations"))
    for _ in clusters.keys() - spans.known:
        note("coreference mention that is not an entity: left out")
    for _ in _rows(item, "events"):
        note("event: left out")
    return spans.draft.finish()


def _document(item: Item, key: str) -> tuple[Record, Words, list[int]]:
    """The record of a list of sentences, its words, and each sentence's first token."""
    sentences = [expect_list(words, str, "a sentence") for words in get_list(item, key, list)]
    words = Words([word for sentence in sentences for word in sentence])
    bounds = list(accumulate(map(len, sentences), initial=0))
    ranges = [words.range(start, end) for start, end in pairwise(bounds) if start < end]
    return Record(words.text, tokens=words.tokens, sentences=ranges), words, bounds


def _rows(item: Item, key: str) -> list[object]:
    return [row for sentence in get_list(item, key, list, []) for row in sentence]
