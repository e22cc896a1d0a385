"""Runs a model's graphs on ONNX Runtime."""

from polartrack.runtime.model import Model, load_model

__all__ = ["Model", "load_model"]
