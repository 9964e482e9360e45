"""`local:` models. Each runs in a child process, so llama.cpp's output, signal handlers and crashes stay there."""

from treadle.services.models.local.process import check, serve

__all__ = ["check", "serve"]
