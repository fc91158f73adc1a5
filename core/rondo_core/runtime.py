"""ONNX Runtime, as Rondo runs it."""

import onnxruntime


def session(content: bytes) -> onnxruntime.InferenceSession:
    """On one thread of the CPU, and quiet. What it raises has no narrower base than `Exception`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"], enable_fallback=False)
