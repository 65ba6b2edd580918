"""A test plays the model, one reply at a time, to a real client in a scratch home:

home = Home.for_test(self)
home.squeeze("init", "claude")
with Claude(home).session() as model:
    result = model.shell("cargo test")
self.assertIn("panicked", result.text)
"""

from .clients import Claude, Client, Codex, Gemini
from .home import Home
from .session import Session
from .wire import Json, Result

__all__ = ["Claude", "Client", "Codex", "Gemini", "Home", "Json", "Result", "Session"]
