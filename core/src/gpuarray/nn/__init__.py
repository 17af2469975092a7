"""Operations of neural networks along the last axis, each in one kernel."""

from gpuarray.nn._operations import layer_norm, log_softmax, quantize_symmetric, rms_norm, softmax

__all__ = ["layer_norm", "log_softmax", "quantize_symmetric", "rms_norm", "softmax"]
