"""Tables for a terminal or a pipe."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

import click
from rich.cells import cell_len, chop_cells, set_cell_size

from hookline.text import visible

GAP = "  "
_MOST_LINES = 6
_BREAKS = {ord(each): ascii(each)[1:-1] for each in "\n\t\u2028\u2029"}


def terminal_width() -> int | None:
    """None in a pipe, where nothing is cut or wrapped."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Cells are plain text, and may be anyone's. In a pipe a row is one line. A terminal wraps what does not fit."""
    lines = [list(headers), *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    room = terminal_width()
    if room and sum(widths) + len(GAP) * (len(widths) - 1) > room:
        _print_wrapped(lines, room)
        return
    for number, line in enumerate(lines):
        text = GAP.join(map(pad, line, widths)).rstrip(" ")
        click.echo(text if number else click.style(text, bold=True))


def print_fields(fields: Mapping[str, str], label_width: int = 10) -> None:
    """Labelled values under a heading. Empty ones are left out, and a terminal gets the start of a long one."""
    room = terminal_width()
    for label, value in fields.items():
        width = room and max(room - label_width - 2 * len(GAP), 20)
        lines = [piece for line in value.splitlines() for piece in wrapped(one_line(line), width)]
        if room and len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"… and {len(lines) - _MOST_LINES + 1} more lines"]
        for number, line in enumerate(lines):
            click.echo(GAP + click.style(pad("" if number else label, label_width), dim=True) + GAP + line)


def wrapped(text: str, width: int | None) -> Iterator[str]:
    """Break at spaces where there are any. `textwrap` does not know that Japanese letters are wide."""
    while width and cell_len(text) > width:
        head = chop_cells(text[: 2 * width], width)[0]
        space = text.rfind(" ", len(head) // 2, len(head) + 1)
        yield head if space < 0 else text[:space]
        text = text[len(head) if space < 0 else space + 1 :]
    yield text


def one_line(text: str) -> str:
    """Anyone's text, with nothing in it that moves the cursor."""
    return text if text.isprintable() else visible(text).translate(_BREAKS)


def pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def cut(text: str, width: int | None) -> str:
    if width is None or cell_len(text[: 4 * width]) <= width:
        return text
    return set_cell_size(text[: 4 * width], max(width - 1, 0)) + "…"


def _print_wrapped(lines: Sequence[Sequence[str]], width: int) -> None:
    # These take as long to import as all the rest of a command.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for header in lines[0]:
        table.add_column(Text(header), overflow="fold")
    for line in lines[1:]:
        table.add_row(*map(Text, line))
    Console(width=width).print(table)
