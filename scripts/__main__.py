"""`python -m scripts STEP`."""

from pathlib import Path

import typer

from spacy_reegat.cli import run_app

from .corpora import prepare_corpus
from .recipe import export, train_stages

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
def corpus(name: str, source: str = "") -> None:
    """Write corpus/NAME/{train,dev,test}.jsonl."""
    print(f"Wrote {prepare_corpus(name, source=source)}")


@app.command()
def ready_made(output: Path, work: Path = Path("training/ready-made")) -> None:
    """Train the ready-made pipeline on corpus/docred, and save it in compact form."""
    export(train_stages(Path("corpus/docred"), work), output)


if __name__ == "__main__":
    run_app(app)
