"""Runs imported ONNX ops on onnxruntime, or else on ONNX's reference."""
