"""Choosing the GPU, before a pipeline is made or loaded."""

from thinc.api import require_gpu


def use_gpu(gpu_id: int) -> None:
    """-1 stands for the CPU. The choice holds for the calling thread."""
    try:
        if gpu_id >= 0:
            require_gpu(gpu_id)
    except ValueError as error:
        raise ValueError(
            f"{error}. On an NVIDIA GPU spaCy needs the CuPy build for your CUDA, such as "
            "`pip install cupy-cuda12x`."
        ) from None
