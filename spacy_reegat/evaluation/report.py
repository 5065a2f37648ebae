"""Evaluating on a file: scores, diagnosis, and the files that hold them."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from ..output import write_comparison
from ..output.files import check_free, staged
from ..pipeline.components import active_relation_pipes
from ..pipeline.corpus import read_annotated
from .diagnosis import find_mistakes, marked_record, tally
from .evaluate import predict, score


def evaluate_file(
    nlp: Language,
    data: Path,
    *,
    output: Path | None = None,
    errors: Path | None = None,
    undirected: Collection[str] = (),
    overwrite: bool = False,
    **reading: Any,
) -> dict[str, Any]:
    """Return the scores with their diagnosis. `errors` gets the end-to-end mistakes if the
    pipeline finds entities, and otherwise those made with gold entities.
    """
    if errors is not None and errors.suffix.lower() not in (".jsonl", ".html"):
        raise ValueError(f"{errors}: the file for the wrong cases must end in .jsonl or .html.")
    for path in filter(None, (output, errors)):
        check_free(path, overwrite=overwrite, inputs=[data])
    pipe = active_relation_pipes(nlp)[-1]
    records = read_annotated(data, undirected=undirected, **reading)
    results = predict(nlp, records, undirected)
    scores = score(pipe, results)
    if unknown := {r.label for record in records for r in record.relations} - set(pipe.labels):
        print(f"Labels unknown to the model, counted as misses: {', '.join(sorted(unknown))}")
    for mode, found in results.items():
        if found is not None:
            mistakes = [mistake for result in found for mistake in find_mistakes(pipe, result)]
            scores[mode].update(tally(mistakes))
    if output is not None:
        with staged(output, overwrite=overwrite) as draft:
            srsly.write_json(draft, scores)
    if errors is not None and errors.suffix.lower() == ".jsonl":
        with staged(errors, overwrite=overwrite) as draft:
            srsly.write_jsonl(draft, (mistake.to_json() for mistake in mistakes))
    elif errors is not None:
        wrong = {id(mistake.result): mistake.result for mistake in mistakes}
        write_comparison(map(marked_record, wrong.values()), errors, overwrite=overwrite)
    return scores
