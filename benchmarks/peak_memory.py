"""This process's peak memory, on Linux. `ru_maxrss` would start from its parent's."""

import re
from pathlib import Path


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
