"""Requests to the Lua state. stdlib/earl/python/wire.lua describes the messages."""

from __future__ import annotations

import itertools
import json
import math
import numbers
import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from . import _native

_lock = threading.RLock()
_released: list[int] = []
_callbacks: dict[int, Callable[..., object]] = {}
_callback_ids = itertools.count(1)
_UNSAFE = re.compile(rb'[\0-\x1f"\\]')


class Record(dict[Any, Any]):
    """A row or another plain Lua table: a dict whose keys are attributes too."""

    def __init__(self, items: Any = (), titles: Mapping[str, str] | None = None) -> None:
        super().__init__(items)
        self._titles = titles or {}

    def __missing__(self, key: Any) -> Any:
        """A column also answers to its title, as a sum does to the name of its field."""
        if (found := vars(self).get("_titles", {}).get(key)) not in self:
            raise KeyError(key)
        return self[found]

    def __getattr__(self, name: str) -> Any:
        try:
            return self[lua_name(name)]
        except KeyError:
            known = ", ".join(map(str, self))
            raise AttributeError(f"the record has no '{name}'; choose from {known}") from None


class Reference:
    """A value that stays in Lua, for as long as Python holds this."""

    __slots__ = ("__weakref__", "_id")
    _id: int
    _classes: ClassVar[dict[str, type[Reference]]] = {}

    def __init_subclass__(cls) -> None:
        Reference._classes.setdefault(cls.__name__, cls)
        cls.__module__ = "earl"

    def __init__(self) -> None:
        raise TypeError(f"only earl makes an earl.{type(self).__name__}")

    def __reduce__(self) -> str:
        raise TypeError("earl's objects cannot be pickled or copied; pass a path or a DataFrame")

    def __del__(self, release: Callable[[int], None] = _released.append) -> None:
        if hasattr(self, "_id"):
            release(self._id)


MODULE = object()
"""Stands for Lua's table `earl`."""


def class_named(name: str, base: str) -> type[Reference]:
    """Returns the class for one of Lua's, which is made when it is first needed."""
    classes = Reference._classes
    return classes.get(name) or type(name, (classes[base],), {"__slots__": ()})


def lua_name(name: str) -> str:
    """Returns `from` for `from_`."""
    return name.removesuffix("_")


def _encode(value: Any) -> bytes:
    if isinstance(value, Reference):
        return b"held[%d]" % value._id
    if value is None or value is MODULE:
        return b"nil" if value is None else b"earl"
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    if isinstance(value, (bytes, os.PathLike)):
        return b'"%s"' % _UNSAFE.sub(lambda found: b"\\%03d" % found[0][0], os.fsencode(value))
    if isinstance(value, numbers.Integral):
        if not -(2**63) <= int(value) < 2**63:
            raise OverflowError(f"{value} does not fit 64 bits")
        return b"0x%x" % (int(value) % 2**64)
    if isinstance(value, numbers.Real):
        if math.isfinite(value):
            return float(value).hex().encode()
        return b"0/0" if math.isnan(value) else b"%d/0" % math.copysign(1, value)
    if isinstance(value, Mapping):
        return b"{%s}" % b",".join(b"[%s]=%s" % (_encode(k), _encode(v)) for k, v in value.items())
    if hasattr(value, "tolist"):  # NumPy's and pandas's booleans and arrays.
        return _encode(value.tolist())
    if callable(value):
        key = next(_callback_ids)
        _callbacks[key] = value
        return b"callback(%d)" % key
    if isinstance(value, Iterable):
        items = list(value)
        if any(item is None for item in items):
            raise TypeError("a list for earl cannot hold None")
        return b"{%s}" % b",".join(map(_encode, items))
    raise TypeError(f"earl cannot take a {type(value).__name__}")


def _message(values: Iterable[object]) -> bytes:
    encoded = [_encode(value) for value in values]
    released = [_released.pop() for _ in range(len(_released))]
    return b",".join([_encode(released), *encoded])


def _revive(tagged: dict[str, list[Any]]) -> object:
    if "map" in tagged:
        return Record(zip(tagged["map"][::2], tagged["map"][1::2]))
    key, name, base = tagged["object"]
    made = object.__new__(class_named(name, base))
    made._id = key
    return made


_decoder = json.JSONDecoder(object_hook=_revive)


def _decode(message: bytes) -> list[Any]:
    values: list[Any] = _decoder.decode(message.decode(errors="surrogateescape"))
    for key in values.pop(0):
        del _callbacks[key]
    return values


def _serve(message: bytes) -> bytes:
    key, *arguments = _decode(message)
    return _message([_callbacks[key](*arguments)])


def ask(*request: object) -> Any:
    """Returns what a function of bridge.lua returns: None, a value, or a tuple of several."""
    with _lock:
        answer = _native.ask(_message(request), _serve)
        if not isinstance(answer, bytes):
            return answer
        values = _decode(answer)
    return tuple(values) if len(values) > 1 else values[0] if values else None
