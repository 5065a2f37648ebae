"""Libraries that only an extra installs."""

from importlib import import_module
from typing import Any

_EXTRAS = {
    "bokeh": "graph",
    "networkx": "graph",
    "pandas": "graph",
    "pyarrow": "graph",
    "mammoth": "documents",
    "pypdfium2": "documents",
}


def require(module: str, purpose: str) -> Any:
    """The module, or an ImportError that names its extra."""
    try:
        return import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        extra = _EXTRAS[library]
        raise ImportError(
            f"{purpose} needs {library}, which is in the '{extra}' extra: "
            f"pip install 'spacy-reegat[{extra}]'"
        ) from error
