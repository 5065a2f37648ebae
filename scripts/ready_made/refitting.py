"""Training the text scorer anew on the finished network, with every label about as common as any.

In the main run it learns mostly the trained labels, which have most of the examples, and it learns
yes-or-no answers, which say little about which of several new labels fits best.
"""

import random
from typing import Any

import torch
from spacy.language import Language
from spacy.training import Example
from thinc.api import fix_random_seed
from torch import Tensor, nn

from spacy_reegat.layers.batching import in_groups
from spacy_reegat.layers.word_vectors import WordVectors
from spacy_reegat.nn.loss import cross_entropy, pool_bags
from spacy_reegat.pairs.targets import Targets
from spacy_reegat.pairs.windows import make_windows
from spacy_reegat.pipeline.corpus import make_example

from .mixture import Mixture, with_other_labels

_EPOCHS = 3
_BATCH_WORDS = 1500
_LEARN_RATE = 1.5e-3
_LABEL_RATE_SCALE = 0.3
_YES_OR_NO_WEIGHT = 0.07
_SHARES = {"written": 1.0, "wiki80": 1.0, "labelled": 0.04, "stories": 0.05}


def refit_text_scorer(nlp: Language, mixture: Mixture) -> None:
    fix_random_seed(0)
    rng = random.Random(0)
    pipe: Any = nlp.get_pipe("reegat_rel")
    scorer = pipe.shim.module.head.text
    labels = list(mixture.descriptions)
    records = [
        with_other_labels(record, labels, rng)
        for name, share in _SHARES.items()
        for record in rng.sample(mixture.parts[name], round(share * len(mixture.parts[name])))
    ]
    rng.shuffle(records)
    examples = (make_example(nlp, record, entities=False, raw_text=False) for record in records)
    batches = [_prepare(nlp, batch) for batch in in_groups(examples, _BATCH_WORDS)]
    batches = [batch for batch in batches if batch[1].windows]
    quick, slow = [*scorer.pair.parameters(), *scorer.form.parameters()], scorer.label.parameters()
    groups: Any = [{"params": quick}, {"params": [*slow], "lr": _LEARN_RATE * _LABEL_RATE_SCALE}]
    optimizer = torch.optim.AdamW(groups, _LEARN_RATE, weight_decay=0.1)
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    for parameter in parameters:
        nn.init.normal_(parameter, std=0.005)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, _EPOCHS * len(batches))
    for _ in range(_EPOCHS):
        for batch in rng.sample(batches, len(batches)):
            _loss(pipe.shim, *batch).backward(inputs=parameters)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()


def _prepare(nlp: Language, examples: list[Example]) -> tuple[WordVectors, Targets]:
    """The encoder reads each batch once."""
    pipe: Any = nlp.get_pipe("reegat_rel")
    docs = list(nlp.get_pipe("tok2vec").pipe(example.predicted for example in examples))  # type: ignore[attr-defined]
    golds = map(pipe.gold_pairs, examples)
    windows = (
        w for mentions, pairs in golds for w in make_windows(mentions, pairs, join_sentences=False)
    )
    vectors = WordVectors(pipe.model.get_ref("tok2vec"), docs, True, pipe.shim.device)
    return vectors, Targets([*pipe.cfg["labels"], *pipe.cfg["text_labels"]], windows)


def _loss(shim: Any, vectors: WordVectors, targets: Targets) -> Tensor:
    """A related pair must rank one of its labels above the others that it was judged for."""
    rows, bags, truth, judged, labels = map(shim.tensor, targets.arrays())
    logits = shim.score(vectors, targets.windows, shim.module.draw_texts(labels))
    logits = pool_bags(logits[rows, shim.cfg["labels"] :], bags, len(truth))
    truth, judged = truth[:, labels], judged[:, labels]
    related = truth.any(1)
    rivals = logits.masked_fill(~(truth | judged), -torch.inf)[related]
    ranking = rivals.logsumexp(1) - rivals.masked_fill(~truth[related], -torch.inf).logsumexp(1)
    return ranking.sum() + _YES_OR_NO_WEIGHT * cross_entropy(logits, truth, judged, binary=True)
