from spacy_reegat.data import Entity, Link, Record


def record(text, entities, relations=(), **fields):
    """Entities are (words, label) or (words, label, kb_id); relations are the fields of a Link."""
    spans = [Entity(text.index(w), text.index(w) + len(w), *rest) for w, *rest in entities]
    return Record(text, spans, [Link(*fields) for fields in relations], **fields)


def curies():
    return [
        record(
            "It rained. Marie Curie married Pierre Curie. They left.",
            [("Marie Curie", "PER", "Q7186"), ("Pierre Curie", "PER")],
            [(0, 1, "spouse", 0.5), (1, 0, "spouse", 0.25)],
            id="a",
            meta={"year": 1895},
        ),
        record(
            "Curie wed Pierre Curie; he taught in Paris.",
            [("Curie", "PER", "Q7186"), ("Pierre Curie", "PER", "NIL"), ("Paris", "LOC", "NIL")],
            [(0, 1, "spouse", 0.75), (1, 2, "taught in")],
            id=2,
        ),
    ]


def referring():
    """A fact whose head is named before the sentence that states it."""
    text = "Marta Ruiz spoke. It rained. She was born in Vigo."
    entities = [("Marta Ruiz", "PER", "", "1"), ("Vigo", "LOC", "", "2")]
    return record(text, entities, [(0, 1, "place_of_birth", 0.9, (29, 50))])


MARKUP = "</script><img src=x onerror=\"document.title='ran'\">&amp; ]]> \\\" {x} '"


def awkward():
    text = f"=1+1 \x00\x1b\r\n😀 {MARKUP} end"
    entities = [("=1+1", "@type"), (MARKUP, MARKUP, "http://x/> <y")]
    return record(text, entities, [(0, 1, "+" + MARKUP, 0.5)], id="-" + MARKUP)
