"""Writes assets/clauses.jsonl with the parser of en_core_web_sm, which the recipe itself does not
need: `python -m scripts.ready_made.parsing SOURCES`.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import spacy
import srsly
from spacy.tokens import Doc, Token

from spacy_reegat.data import Record

from .clauses import CLAUSES
from .labelled import read_labelled, read_stories
from .texts import read_texts

_LEAST_COUNT = 3
_LEFT_OUT = {"be", "have", "do", "say"}
_LEFT_OUT |= {"compete", "cross", "focus", "nominate", "participate", "play", "rank", "span"}
"""Verbs that say little, and those near the labels that are kept unseen."""


def clauses(doc: Doc, record: Record) -> Iterator[tuple[int, Token, str, int]]:
    """The doer's first character, the verb, the words after it, and the other's first character."""
    mentions = {
        token.i: entity.start
        for entity in record.entities
        if entity.label not in ("TIME", "NUM", "INDUSTRY")
        for token in doc.char_span(entity.start, entity.end, alignment_mode="expand") or ()
    }

    def named(tokens: list[Token]) -> set[int]:
        both = [t for token in tokens for t in (token, *token.conjuncts)]
        both += [t for token in both for t in _children(token, "appos")]
        return {mentions[token.i] for token in both if token.i in mentions}

    for verb in doc:
        if verb.pos_ != "VERB" or verb.lemma_ in _LEFT_OUT or _children(verb, "neg"):
            continue
        subjects, particle = _subjects(verb), [t.lower_ for t in _children(verb, "prt")]
        is_passive = verb.tag_ == "VBN" and not _children(verb, "aux")
        if is_passive or _children(verb, "auxpass"):
            agents = [t for by in _children(verb, "agent") for t in _children(by, "pobj")]
            found = [(agents, particle, subjects)]
        else:
            objects = _children(verb, "dobj")
            found = [(subjects, particle, objects)]
            noun = [t.lower_ for t in objects if t.pos_ == "NOUN"]
            for word in (t for owner in (verb, *objects) for t in _children(owner, "prep")):
                if len(noun) == len(objects):
                    words = [*particle, *noun, word.lower_]
                    found.append((subjects, words, _children(word, "pobj")))
        for doers, words, others in found:
            for head in named(doers):
                yield from ((head, verb, " ".join(words), t) for t in named(others) - {head})


def _children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def _subjects(verb: Token) -> list[Token]:
    own = _children(verb, "nsubj", "nsubjpass")
    if verb.dep_ in ("relcl", "acl") and all(token.tag_ in ("WP", "WDT") for token in own):
        return [verb.head, *([verb.head.head] if verb.head.dep_ == "appos" else [])]
    return own or (_subjects(verb.head) if verb.dep_ in ("conj", "advcl") else [])


def main(root: Path) -> None:
    records = [*read_labelled(read_texts(root)), *read_stories()]
    docs = spacy.load("en_core_web_sm", exclude=["ner"]).pipe(record.text for record in records)
    past: dict[str, Counter[str]] = defaultdict(Counter)
    found = []
    for record, doc in zip(records, docs):
        found.append([(h, v.lemma_.lower(), words, t) for h, v, words, t in clauses(doc, record)])
        for token in doc:
            if token.tag_ == "VBD":
                past[token.lemma_.lower()][token.lower_] += 1
    counts = Counter(key for own in found for key in {clause[1:3] for clause in own})
    rows = []
    for record, own in zip(records, found):
        kept = {
            (head, f"{past[verb].most_common(1)[0][0]} {words}".strip(), tail)
            for head, verb, words, tail in own
            if counts[verb, words] >= _LEAST_COUNT and past[verb] and "nomination" not in words
        }
        if kept:
            rows.append({"id": record.id, "start": record.meta["start"], "clauses": sorted(kept)})
    srsly.write_jsonl(CLAUSES, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
