"""Tables for a terminal or a pipe."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from hookline.text import visible


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Cells are plain text, and may be anyone's."""
    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(Text(visible(cell)) for cell in row))
    Console().print(table)
