"""A test plays the model, one reply at a time, to a real client in a scratch home:

home = Home.for_test(self)
home.squeeze("init", "claude")
with Claude(home).session() as model:
    result = model.shell("cargo test")
self.assertIn("panicked", result.text)
"""

from .clients import Claude, Client, Codex, Copilot, Gemini, OpenCode, Pi, Qwen
from .home import Home
from .session import Session
from .wire import Json, Result

__all__ = [
    "Claude",
    "Client",
    "Codex",
    "Copilot",
    "Gemini",
    "Home",
    "Json",
    "OpenCode",
    "Pi",
    "Qwen",
    "Result",
    "Session",
]
