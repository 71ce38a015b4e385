"""The engine that runs a transformers model in this process, on a CPU, CUDA or MPS."""

from caspo.engines.embedded.engine import EmbeddedEngine, serve

__all__ = ["EmbeddedEngine", "serve"]
