"""A Ray on this machine that contacts nothing else."""

import os
import secrets
import site
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_TOKEN = secrets.token_hex(32)  # Ray reads its token once in each process.


@contextmanager
def local_ray(**options: Any) -> Iterator[None]:
    """Run Ray on loopback, with no dashboard and no usage reports. Options go to `ray.init`.

    Even with reports off, Ray asks the metadata addresses of three clouds where it is running,
    unless its home folder holds a cluster file. So its services get a home folder that does, and
    its workers get the real one back.
    """
    from unittest.mock import patch

    import ray
    from ray._private import ray_constants

    homes = dict.fromkeys(["HOME", "USERPROFILE"], str(Path.home()))
    runtime = options.get("runtime_env") or {}
    options["runtime_env"] = {**runtime, "env_vars": homes | runtime.get("env_vars", {})}
    options.setdefault("resources", {"TPU": 0})  # Ray looks up a TPU's kind in cloud metadata.
    with TemporaryDirectory(prefix="reegat-ray-") as folder:
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        variables = {
            **dict.fromkeys(homes, folder),
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": _TOKEN,
            # Despite its name, this is the switch for loopback on Linux too. It is read on import.
            ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",
        }
        with (
            patch.dict(os.environ, variables),
            patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
            ray.init("local", include_dashboard=False, **options),
        ):
            os.environ.update(homes)
            yield
