"""ONNX Runtime, one thread a call, without telemetry."""

from __future__ import annotations

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library loads

import numpy as np
import onnxruntime

from diarist.core.errors import ModelError
from diarist.core.units import Floats

onnxruntime.disable_telemetry_events()

RUNTIME_VERSION: str = onnxruntime.__version__
_FATAL_ONLY = 4


class Network:
    """One float input and one float output. Several threads may call it at once."""

    def __init__(self, model: bytes, label: str) -> None:
        self._label = label
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        options.enable_mem_pattern = False  # it would keep a plan for every input length
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(f"{label}: damaged, or not an ONNX model") from error
        self._input = self._session.get_inputs()[0].name

    def __call__(self, x: Floats) -> Floats:
        try:
            result = self._session.run(None, {self._input: np.ascontiguousarray(x, np.float32)})[0]
        except Exception as error:
            raise ModelError(f"{self._label}: failed on an input of shape {x.shape}") from error
        if not np.isfinite(result).all():
            raise ModelError(f"{self._label}: damaged: its output is not finite")
        return result
