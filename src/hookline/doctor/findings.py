"""What the doctor reports."""

from typing import Literal, NamedTuple

from hookline.agents.hookjson.simulator.settings import Handler
from hookline.doctor.codes import CODES


class Edit(NamedTuple):
    """A fix that cannot change what the author meant."""

    path: str
    kind: Literal["chmod", "crlf", "bom", "text", "command"]
    splices: tuple[tuple[int, int, str], ...] = ()
    """Each a start, an end and the new text: in the file's characters, or in the bytes of the handler's command."""
    handler: Handler | None = None


class Finding(NamedTuple):
    code: str
    severity: str
    file: str
    line: int
    message: str
    """What will go wrong."""
    mend: str
    agent: str = ""
    event: str = ""
    edit: Edit | None = None


def finding(code: str, file: str, line: int, message: str, *, note: bool = False, edit: Edit | None = None) -> Finding:
    """With `note`, this case of the code is advice and not a fault."""
    severity, fix = CODES[code]
    return Finding(code, "note" if note else severity, file, line, message, fix, edit=edit)
