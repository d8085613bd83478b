"""Queries and analyses of the traces of parallel programs.

    with earl.open(path) as trace:
        trace.visits(region="^MPI_").by("region").sum("duration").to_pandas()

The functions and methods are those of earl's Lua module; `earl.help()` gives a tour.
"""

from __future__ import annotations

import sys
from typing import Any

from . import _bridge, _objects
from ._bridge import Record
from ._native import Error
from ._objects import Array, Function, Groups, Object, Plot, Result, Selection, Table, Trace

__all__ = [
    "Array",
    "Error",
    "Function",
    "Groups",
    "Object",
    "Plot",
    "Record",
    "Result",
    "Selection",
    "Table",
    "Trace",
    "lua",
]
__version__: str = _objects.member(_bridge.MODULE, "version")

# The classes of the event model, such as Visit.
globals().update({name: _bridge.class_named(name, "Object") for name in _bridge.ask("classes")})

if hasattr(sys, "ps1"):  # Python's prompt and IPython set it.
    _bridge.ask("be_interactive")


def lua(code: str, *arguments: object) -> Any:
    """Runs a Lua expression or chunk, which gets the arguments as `...`, and returns its values."""
    return _bridge.ask("run", code, *arguments)


def __getattr__(name: str) -> Any:
    return _objects.member(_bridge.MODULE, name)


def __dir__() -> list[str]:
    return sorted({*__all__, *_bridge.ask("classes"), *_objects.member_names(_bridge.MODULE)})
