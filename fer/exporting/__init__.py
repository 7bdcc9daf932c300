"""From a run or an ensemble to one ONNX file."""
