"""Python's protocols for Lua's values. Every other member is looked up in Lua."""

from __future__ import annotations

import keyword
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _notebook
from ._bridge import Record, Reference, ask, lua_name

if TYPE_CHECKING:
    import pandas

_Self = TypeVar("_Self")
_FIRST_BLOCK, _LARGEST_BLOCK = 16, 1024


def _call(
    owner: object, name: str | None, arguments: tuple[Any, ...], given: dict[str, Any]
) -> Any:
    keywords = {lua_name(key): value for key, value in given.items()}
    return ask("call", owner, name, keywords, *arguments)


class _Method:
    def __init__(self, owner: object, name: str) -> None:
        self._owner, self.__name__ = owner, name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return _call(self._owner, self.__name__, arguments, keywords)

    def __repr__(self) -> str:
        return str(ask("help", self._owner, self.__name__))

    __doc__ = property(__repr__)


def member(owner: object, name: str) -> Any:
    """Returns a member of a Lua value, or its method bound to it."""
    if name.startswith("_"):
        raise AttributeError(name)
    kind, found = ask("get", owner, lua_name(name))
    if kind == "unknown":
        raise AttributeError(found)
    return _Method(owner, lua_name(name)) if kind == "method" else found


def member_names(owner: object) -> set[str]:
    """Returns the names that `member` knows."""
    return {name + "_" * keyword.iskeyword(name) for name in ask("members", owner)}


class Object(Reference):
    """Any of earl's objects. Its members and methods are those that it has in Lua."""

    __slots__ = ()

    if not TYPE_CHECKING:  # The stub lists the members, so a checker finds a misspelt one.

        def __getattr__(self, name: str) -> Any:
            return member(self, name)

    def __getitem__(self, field: str) -> Any:
        """Reads a field such as "recv.enter.time", which is None if a link is missing."""
        if not isinstance(field, str):
            raise TypeError(f"an earl.{type(self).__name__} is no sequence")
        try:
            return member(self, field)
        except AttributeError as error:
            raise KeyError(*error.args) from None

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *member_names(self)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and bool(ask("equal", self, other))

    def __hash__(self) -> int:
        return hash(ask("hash", self))

    def __repr__(self) -> str:
        return str(ask("text", self, False))

    def __str__(self) -> str:
        return str(ask("text", self, True))

    def _repr_html_(self) -> str | None:
        return _notebook.grid(ask("grid", self))


class Function(Object):
    """A Lua function. One that `each()` returned can be looped over."""

    __slots__ = ()

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return _call(self, None, arguments, keywords)

    def __iter__(self) -> Iterator[Any]:
        return iter(self, None)


class Array(Object):
    """A sequence, which counts from 0."""

    __slots__ = ()

    def _items(self, skipped: int, count: int) -> list[Any]:
        columns, items = ask("items", self, skipped, count)
        if not columns:
            return list(items)
        empty = dict.fromkeys(column.key for column in columns)
        titles = {column.title: column.key for column in columns if "title" in column}
        return [Record(empty | row, titles) for row in items]

    def __len__(self) -> int:
        return int(ask("length", self))

    def __bool__(self) -> bool:
        return bool(self._items(0, 1))

    def __iter__(self) -> Iterator[Any]:
        skipped, count = 0, _FIRST_BLOCK
        while items := self._items(skipped, count):
            yield from items
            skipped, count = skipped + len(items), min(2 * count, _LARGEST_BLOCK)

    @overload
    def __getitem__(self, key: slice) -> list[Any]: ...
    @overload
    def __getitem__(self, key: int | str) -> Any: ...
    def __getitem__(self, key: int | slice | str) -> Any:
        if isinstance(key, str):
            return super().__getitem__(key)
        if isinstance(key, slice):
            wanted = range(len(self))[key]
            if wanted.step == 1:
                return self._items(wanted.start, len(wanted))
            return [self[i] for i in wanted]
        position = operator.index(key)
        position += len(self) if position < 0 else 0
        if position < 0 or not (items := self._items(position, 1)):
            raise IndexError(f"the {type(self).__name__.lower()} has no item {key}")
        return items[0]


class _Rows(Object):
    __slots__ = ()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Returns a new stream of the rows, for Arrow's PyCapsule interface."""
        return ask("stream", self)

    def to_pandas(self) -> pandas.DataFrame:
        """Returns the rows as a DataFrame. It needs pandas and pyarrow."""
        import pandas
        import pyarrow

        table = pyarrow.table(self)
        frame: pandas.DataFrame = table.to_pandas()
        nullable = {pyarrow.int64(): pandas.Int64Dtype(), pyarrow.bool_(): pandas.BooleanDtype()}
        for i, column in enumerate(table.columns):
            if column.null_count and column.type in nullable:  # Floats would round a timestamp.
                frame.isetitem(i, column.to_pandas(types_mapper=nullable.get))
        return frame


class _Closing(Object):
    __slots__ = ()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        member(self, "close")()


class Trace(_Closing, Array):
    """An open trace, and the sequence of its events."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return True


class Result(_Closing):
    """The result of an analysis."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        return _notebook.frame(member(self, "write")(format="html"))


class Selection(_Rows, Array):
    """A lazy set of objects."""

    __slots__ = ()


class Groups(_Rows):
    """A selection in groups. Its rows are their counts."""

    __slots__ = ()


class Table(_Rows, Array):
    """A sequence of rows."""

    __slots__ = ()


class Plot(Object):
    """A picture."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(member(self, "svg")())
