"""The `reegat_rel` pipeline component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Adam, Model, Optimizer, set_dropout_rate

from ..doc.relation import Relation, set_relations
from ..gold import Gold
from ..layers.encoder import join_sentences
from ..layers.ready_weights import load_ready_made, start_from_ready_made
from ..layers.relation_model import Batch, Schema, get_shim, label_words, predict_in_parts
from ..pairs.candidates import Candidates, Ints, Mentions, Reach
from ..pairs.decoding import Choice, choose, one_direction
from ..pairs.survey import Survey, report_gaps
from ..pairs.targets import GoldMentions, Targets, check_labels, probabilities
from ..pairs.windows import Window, make_windows
from .ready_made import pipe_cfg

_LEARNED = {"max_sentence_gap", "max_distance", "reflexive", "multi_label", "mutual", "binary"}
_LOADING = Lock()


class RelationExtractor(TrainablePipe):
    """Finds relations between a doc's entities. docs/api.md describes the settings.

    `cfg` holds only what was learned from data, so a config can override every setting on loading.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        threshold: float,
        spans_key: str | None,
        candidates: Candidates,
        overrides: Mapping[str, Any],
        binary_loss: bool,
        scorer: Callable[..., dict[str, Any]] | None,
        expects_entities: bool = True,
        ready_made: bool = False,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"The threshold must be from 0 to 1, not {threshold}.")
        self.vocab = vocab
        self.model = model
        self.name = name
        self.threshold = threshold
        self.spans_key = spans_key
        self.candidates = candidates
        self.overrides = {key: value for key, value in overrides.items() if value is not None}
        self.binary_loss = binary_loss
        self.scorer = scorer
        self.expects_entities = expects_entities
        self.cfg: dict[str, Any] = pipe_cfg() if ready_made else {"labels": []}
        # Unless it is initialized or loaded, the pipe reads the ready-made weights on first use.
        self._untouched = ready_made

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def reach(self) -> Reach:
        return Reach(*map(self._setting, ("max_sentence_gap", "max_distance", "reflexive")))

    def add_label(self, label: str) -> int:
        """Add a label before `initialize`."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a non-empty string, not {label!r}.")
        self._leave_ready_made()
        if label in self.labels:
            return 0
        if get_shim(self.model).is_ready:
            raise ValueError(f"'{self.name}' cannot take the new label '{label}' once initialized.")
        self.cfg["labels"].append(label)
        return 1

    def predict(self, docs: Iterable[Doc]) -> list[list[Relation]]:
        docs = list(docs)
        self._require_weights()
        self._require_entities(docs)
        mentions = [Mentions(doc, self.entities(doc)) for doc in docs]
        reach = self.reach
        windows = [w for m in mentions for w in self._windows(m, self.candidates(m, reach))]
        chosen: dict[Mentions, list[Choice]] = {m: [] for m in mentions}
        for part, logits in predict_in_parts(self.model, Batch(docs, windows)):
            scores = probabilities(self.model.ops.to_numpy(logits), binary=self.cfg["binary"])
            for window, choice in choose(
                part, scores, threshold=self.threshold, multi_label=self._setting("multi_label")
            ):
                chosen[window.mentions].append(choice)
        labels, mutual = self.labels, self._setting("mutual")
        return [
            [
                Relation(m.spans[head], m.spans[tail], labels[label], score)
                for head, tail, label, score in (choices if mutual else one_direction(choices))
            ]
            for m, choices in chosen.items()
        ]

    def set_annotations(self, docs: Iterable[Doc], relations: Iterable[list[Relation]]) -> None:
        for doc, doc_relations in zip(docs, relations):
            set_relations(doc, doc_relations)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the gold entities, whatever entities the predicted docs have."""
        examples = list(examples)
        validate_examples(examples, "RelationExtractor.update")
        self._require_weights()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if not any(len(example.predicted) for example in examples):
            return losses
        windows, targets = self._training_batch(examples)
        set_dropout_rate(self.model, drop)
        logits, backprop = self.model.begin_update(Batch([e.predicted for e in examples], windows))
        loss, gradient = targets.loss(self.model.ops.to_numpy(logits), binary=self.cfg["binary"])
        backprop(self.model.ops.xp.asarray(gradient))
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        from_ready_made: bool = False,
    ) -> None:
        """Learn the labels and the reach from the data, report what is out of reach, and build
        the model.
        """
        validate_get_examples(get_examples, "RelationExtractor.initialize")
        survey = Survey.of(Gold(example.reference, self.spans_key) for example in get_examples())
        self._leave_ready_made()
        known = () if get_shim(self.model).is_ready else self.labels
        labels = list(dict.fromkeys([*known, *(labels or sorted(survey.labels))]))
        if not labels:
            raise ValueError(
                f"The training data for '{self.name}' has no relations. Set doc._.relations on the "
                "gold docs, and save them with DocBin(store_user_data=True). spacy.Corpus loses "
                "them with max_length, gold_preproc or an augmenter."
            )
        self.cfg = {"labels": labels, **survey.settings(), **self.overrides}
        self.cfg["binary"] = self.binary_loss or self._setting("multi_label")
        report_gaps(map(self._gold_pairs, get_examples()), self.reach)
        for name, upstream in self._upstream(nlp):
            if nlp is not None and name not in nlp.disabled:
                join_sentences(upstream.model, self.reach.max_sentence_gap > 0)
        names = self._label_docs(nlp)
        sample = [example.predicted for example in islice(get_examples(), 10)]
        self.model.initialize(X=Batch(sample, []), Y=Schema(names, sorted(survey.types)))
        if from_ready_made:
            start_from_ready_made(self.model)

    def create_optimizer(self) -> Optimizer:
        return Adam(5e-4, use_averages=False)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._load_ready_made()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._load_ready_made()
        super().to_disk(path, exclude=exclude)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "RelationExtractor":
        self._leave_ready_made()
        super().from_bytes(data, exclude=exclude)
        return self._check_loaded()

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "RelationExtractor":
        self._leave_ready_made()
        super().from_disk(path, exclude=exclude)
        return self._check_loaded()

    def _load_ready_made(self) -> None:
        with _LOADING:
            if self._untouched:
                load_ready_made(self.model)
                self._untouched = False

    def _leave_ready_made(self) -> None:
        if self._untouched:
            self.cfg, self._untouched = {"labels": []}, False

    def _setting(self, name: str) -> Any:
        return self.overrides.get(name, self.cfg[name])

    def entities(self, doc: Doc) -> Sequence[Span]:
        return doc.ents if self.spans_key is None else list(doc.spans.get(self.spans_key, ()))

    def _windows(self, mentions: Mentions, pairs: Ints) -> Iterable[Window]:
        return make_windows(mentions, pairs, join_sentences=self._setting("max_sentence_gap") > 0)

    def _gold_pairs(self, example: Example) -> tuple[GoldMentions, Ints]:
        gold = Gold(example.reference, self.spans_key)
        check_labels(gold, self.labels)
        mentions = GoldMentions(example.predicted, gold)
        return mentions, mentions.judged(self.candidates(mentions, self.reach))

    def _training_batch(self, examples: Iterable[Example]) -> tuple[list[Window], Targets]:
        windows, targets = [], Targets(self.labels)
        for example in examples:
            mentions, pairs = self._gold_pairs(example)
            for window in self._windows(mentions, pairs):
                windows.append(window)
                targets.add(mentions, window.pairs)
        return windows, targets

    def _label_docs(self, nlp: Language | None) -> list[Doc]:
        """The labels' words, run through the shared encoder if there is one."""
        docs = [Doc(self.vocab, words=label_words(label).split() or ["_"]) for label in self.labels]
        for _, upstream in self._upstream(nlp):
            docs = list(map(upstream, docs))
        return docs

    def _upstream(self, nlp: Language | None) -> list[tuple[str, Any]]:
        components = nlp.components if nlp is not None else []
        return [c for c in components if self.name in getattr(c[1], "listening_components", ())]

    def _check_loaded(self) -> "RelationExtractor":
        shim = get_shim(self.model)
        if shim.is_ready and (len(self.labels) != shim.cfg["labels"] or _LEARNED - self.cfg.keys()):
            raise ValueError(f"The 'cfg' file of '{self.name}' does not fit its model.")
        return self

    def _require_weights(self) -> None:
        self._load_ready_made()
        if not get_shim(self.model).is_ready:
            raise ValueError(
                f"The '{self.name}' component is untrained. Train it with 'reegat train', load a "
                "trained pipeline with spacy.load, or call nlp.initialize(get_examples)."
            )

    def _require_entities(self, docs: Sequence[Doc]) -> None:
        docs = [doc for doc in docs if len(doc)]
        if self.spans_key is None:
            source, found = "doc.ents", any(doc.has_annotation("ENT_IOB") for doc in docs)
        else:
            source = f"doc.spans['{self.spans_key}']"
            found = any(self.spans_key in doc.spans for doc in docs)
        if docs and self.expects_entities and not found:
            raise ValueError(
                f"'{self.name}' relates the entities in {source}, but nothing has set them. Add a "
                "component that finds entities before it, such as 'ner' or 'entity_ruler', or pass "
                f"docs with {source} set. To train on gold entities alone, read the corpora with "
                "spacy-reegat.Corpus.v1."
            )
