"""Fitting a relation pipe's labels, reach and model to its training data."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..gold import Gold
from ..layers import encoder
from ..layers.ready_weights import start_from_ready_made
from ..layers.relation_model import Setup
from ..pairs.survey import Survey, report_gaps
from .labels import described, text_doc


def initialize(
    pipe: Any,
    get_examples: Callable[[], Iterable[Example]],
    nlp: Language | None,
    labels: Sequence[str] | None,
    descriptions: Mapping[str, Any] | None,
    from_ready_made: bool,
) -> None:
    """With `descriptions` the model also learns to read labels as text. The described labels that
    `labels` leaves out are then learned in that way alone.
    """
    survey = Survey.of(Gold(eg.reference, pipe.spans_key, pipe.attribute) for eg in get_examples())
    labels = list(dict.fromkeys([*pipe.cfg.get("added", ()), *(labels or sorted(survey.labels))]))
    if not labels:
        raise ValueError(
            f"The training data for '{pipe.name}' has no relations. Set doc._.relations on the "
            "gold docs, and save them with DocBin(store_user_data=True). spacy.Corpus loses "
            "them with max_length, gold_preproc or an augmenter."
        )
    cfg = pipe.cfg = {"labels": labels, **survey.settings(), **pipe.overrides}
    cfg["binary"] = pipe.binary_loss or cfg["multi_label"]
    components: list[tuple[str, Any]] = nlp.components if nlp is not None else []
    upstream = {n: p for n, p in components if pipe.name in getattr(p, "listening_components", ())}
    if descriptions:
        cfg["descriptions"] = dict(descriptions)
        cfg["text_labels"] = [name for name in descriptions if name not in labels]
        cfg["text_encoder"] = _encoder_name([pipe, *upstream.values()])
    survey.report_exceptions(cfg)
    report_gaps(map(pipe.gold_pairs, get_examples()), pipe.reach)
    for name, shared in upstream.items():
        if nlp is not None and name not in nlp.disabled:
            encoder.join_sentences(shared.model, pipe.reach)

    def read(texts: Iterable[str]) -> list[Doc]:
        docs = [text_doc(pipe.vocab, text) for text in texts]
        for shared in upstream.values():
            docs = list(shared.pipe(docs))
        return docs

    by_text = described(cfg, labels + cfg["text_labels"]) if descriptions else []
    wordings = read(text for label in by_text for text in label.wordings())
    setup = Setup(
        names=read(label.text for label in described(cfg, labels)),
        types=sorted(survey.types),
        texts=list(minibatch(wordings, len(wordings) // len(by_text))) if by_text else [],
        references=survey.references,
    )
    pipe.model.initialize(X=[eg.predicted for eg in islice(get_examples(), 10)], Y=setup)
    if from_ready_made:
        start_from_ready_made(pipe.model)


@contextmanager
def unchanged_on_failure(pipe: Any) -> Iterator[None]:
    parts = [pipe, *(shim for node in pipe.model.walk() for shim in node.shims)]
    cfg, before = pipe.cfg, [dict(vars(part)) for part in parts]
    try:
        yield
    except BaseException:
        for part, state in zip(parts, before):
            vars(part).update(state)
        pipe.cfg = cfg
        raise


def _encoder_name(pipes: Iterable[Any]) -> str:
    for node in (node for pipe in pipes for node in pipe.model.walk()):
        if node.name == encoder.NAME:
            return encoder.get_shim(node).settings["name"]
    raise ValueError("Labels can be read as text only by a model on spacy-reegat.Encoder.v1.")
