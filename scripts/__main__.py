"""`python -m scripts STEP`."""

from pathlib import Path

import typer

from spacy_reegat.cli import run_app

from .corpora import prepare_corpus, ready_made_sources

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
def corpus(name: str, source: str = "") -> None:
    """Write corpus/NAME/{train,dev,test}.jsonl."""
    print(f"Wrote {prepare_corpus(name, source=source)}")


@app.command()
def ready_made(output: Path, source: str = "", work: Path = Path("training/ready-made")) -> None:
    """Train the ready-made pipeline, or go on training it, and save it in compact form."""
    from .ready_made.recipe import export, fit

    sources = ready_made_sources(source=source)
    export(fit(sources, work), sources, output)


if __name__ == "__main__":
    run_app(app)
