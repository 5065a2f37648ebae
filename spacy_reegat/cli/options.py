"""Options that several commands have."""

from typing import Annotated

from typer import Option

Encoding = Annotated[str, Option(help="The input files' encoding, such as cp1252 or utf-16.")]
Format = Annotated[str | None, Option(help="The input's format. Default: from the content.")]
Strict = Annotated[bool, Option("--strict", help="Refuse input with any bad annotation.")]
GpuId = Annotated[int, Option(help="The GPU to use, which needs CuPy, or -1 for the CPU.")]
