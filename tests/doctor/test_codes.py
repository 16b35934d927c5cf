import re
from pathlib import Path

import pytest

from hookline.doctor.codes import CODES
from tests.doctor.examples import TWINS
from tests.doctor.setups import findings, write

HERE = Path(__file__).parent


def examined(folder, files):
    write(folder / "project", folder / "home", files)
    return findings(folder / "project", folder / "home")


@pytest.mark.parametrize(("code", "faulty", "sound"), TWINS, ids=[code for code, *_ in TWINS])
def test_a_fault_is_found_and_its_twin_is_clean(tmp_path, code, faulty, sound):
    found = examined(tmp_path / "faulty", faulty)
    assert (code, CODES[code][0]) in {(each.code, each.severity) for each in found}, [each[:5] for each in found]
    alarms = [each for each in examined(tmp_path / "sound", sound) if each.severity != "note" or each.code == code]
    assert not [each[:5] for each in alarms if each.severity != "note" or CODES[code][0] == "note"]


def test_every_code_has_an_example():
    """Those that need git, a run or an installation have theirs in the other modules here."""
    elsewhere = "".join(path.read_text() for path in HERE.glob("test_*.py"))
    assert [code for code in CODES if code not in {twin[0] for twin in TWINS} and f'"{code}"' not in elsewhere] == []


def test_the_docs_list_each_code_with_its_severity():
    page = (HERE.parents[1] / "docs" / "doctor.md").read_text()
    listed = dict(re.findall(r"(?m)^\| `([\w-]+)` \| (error|warning|note) \|", page))
    assert listed == {code: severity for code, (severity, _) in CODES.items()}
