"""HTML for notebooks. The cells are those of earl's prompt."""

from __future__ import annotations

from html import escape
from typing import Any


def _row(tag: str, texts: list[str], columns: list[Any]) -> str:
    cells = (
        f'<{tag} style="text-align:{"right" if column and column.get("right") else "left"};'
        f'white-space:pre">{escape(text)}</{tag}>'
        for text, column in zip(texts, columns)
    )
    return f"<tr>{''.join(cells)}</tr>"


def grid(shown: Any) -> str | None:
    """Returns a table for what bridge.lua's `grid` found, if it found one."""
    if shown is None:
        return None
    columns = shown.columns
    titles = [column["title"] for column in columns if "title" in column]
    return "".join(
        [
            # The classes keep MathJax from reading a name with two dollar signs as a formula.
            '<div class="tex2jax_ignore mathjax_ignore">',
            *(f"<p><b>{escape(title)}</b></p>" for title in shown.titles),
            f"<table><thead>{_row('th', titles, columns) if titles else ''}</thead><tbody>",
            *(_row("td", row, columns) for row in shown.rows),
            "</tbody></table>",
            *(f"<p>{escape(note)}</p>" for note in shown.notes),
            "</div>",
        ]
    )


def frame(page: str) -> str:
    """Returns a frame that holds a whole page, apart from the notebook's scripts and styles."""
    return (
        '<div><iframe title="earl report" sandbox="allow-scripts allow-downloads" '
        f'style="width:100%;height:48em;border:0" srcdoc="{escape(page)}"></iframe></div>'
    )
