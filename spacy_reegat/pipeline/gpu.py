"""Choosing the GPU, before a pipeline is made or loaded."""

from thinc.api import require_gpu
from thinc.compat import has_cupy


def use_gpu(gpu_id: int) -> None:
    """-1 stands for the CPU. The choice holds for the calling thread."""
    if gpu_id < 0:
        return
    if not has_cupy:
        raise ValueError(
            "spaCy needs CuPy to use a GPU. Install the build for your CUDA, such as "
            "`pip install cupy-cuda12x`."
        )
    require_gpu(gpu_id)
