"""The two settings that spaCy's saved config gets wrong."""

import re
from pathlib import Path
from typing import Any

from thinc.api import Config


def mend_config(component: Path, cfg: dict[str, Any]) -> None:
    """spaCy has written config.cfg beside the component's folder, as the pipe was made.

    An assigned threshold moves there from `cfg`, so that loading can override it. A schema stays in
    `cfg` alone, as config syntax garbles labels such as "per:title".
    """
    file = component.parent / "config.cfg"
    if not file.exists():
        return
    sections = rf"^\[components\.{re.escape(component.name)}\.schema(\..*)?\]\n((?!\[).*\n?)*"
    text = re.sub(sections, "", file.read_text(encoding="utf8"), flags=re.MULTILINE)
    config = Config().from_str(text, interpolate=False)
    if (section := config.get("components", {}).get(component.name)) is not None:
        section["schema"] = None
        if "threshold" in cfg:
            section["threshold"] = cfg.pop("threshold")
        config.to_disk(file, interpolate=False)
