"""hookline: rules that always hold, for the hooks of coding agents. This is all that a Python rule imports."""

__version__ = "0.1.0"
__all__ = ["Answer", "Command", "Event", "Store", "ask", "block", "say", "tell"]

# Every hook call imports this package, and few need the API, so it is loaded at first use. Even `typing` is too slow.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookline.model.answer import Answer
    from hookline.rules.actions.python.api import Command, Event, Store, ask, block, say, tell
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'hookline' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("hookline.rules.actions.python.api"), name)
