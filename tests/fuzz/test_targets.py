"""A quick, seeded pass over the fuzzer's targets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzz import targets

PIECES = [
    b"$(",
    b")",
    b"'",
    b'"',
    b"\n",
    b"<<E",
    b"E",
    b"git ",
    b"{",
    b"}",
    b"\0",
    b"\xff",
    b"*** Update File: ",
    b'{"type":',
]


@pytest.mark.parametrize("target", [targets.shell, targets.patch, targets.transcript])
@given(pieces=st.lists(st.sampled_from(PIECES) | st.binary(max_size=8), max_size=30))
def test_no_bytes_break_a_reader(target, pieces):
    target(b"".join(pieces))
