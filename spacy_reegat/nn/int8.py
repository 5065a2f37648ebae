"""Running an int8 graph with ONNX Runtime, in the place of a torch transformer."""

import os
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn

_STARTING = Lock()


class Int8Transformer(nn.Module):
    """Takes and returns what `Transformer` does. The graph is a buffer, so it is saved as one."""

    def __init__(self, *, width: int, size: int) -> None:
        super().__init__()
        self.width = width
        self.graph = nn.Buffer(torch.empty(size, dtype=torch.uint8))
        # By process: a session's threads do not exist in a fork, where even freeing it would hang.
        self._sessions: dict[int, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_sessions": {}}

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        if self.training:
            raise ValueError(
                "An int8 pipeline cannot be trained. Train the original, then quantize."
            )
        inputs = {"pieces": pieces.cpu().numpy(), "mask": mask.cpu().numpy()}
        (vectors,) = self._session().run(None, inputs)
        return torch.from_numpy(vectors[inputs["mask"]]).to(pieces.device)

    def _session(self) -> Any:
        with _STARTING:
            if os.getpid() not in self._sessions:
                import onnxruntime

                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = torch.get_num_threads()
                options.enable_mem_pattern = False  # it would keep a plan for each input shape
                # Between runs the cores belong to torch's threads.
                options.add_session_config_entry("session.force_spinning_stop", "1")
                self._sessions[os.getpid()] = onnxruntime.InferenceSession(
                    self.graph.cpu().numpy().tobytes(),
                    options,
                    ["CPUExecutionProvider"],
                    disabled_optimizers=["SkipLayerNormFusion"],  # slower than its parts
                )
            return self._sessions[os.getpid()]
