"""How much of a command line is analysed. At a limit, the analysis stops and names the limit."""

import time

MAX_CHARACTERS = 8_000_000
MAX_NESTING = 40
MAX_CODE = 200_000  # characters given to `python -c` or to another interpreter
MAX_WORDS = 20_000  # in one command, or that one word may expand to
MAX_COMMANDS = 10_000
MAX_SECONDS = 1.0  # of this thread's processor time, so that a busy machine does not change a verdict


class LimitError(Exception):
    pass


class Budget:
    """The time and the depth that one analysis has used. Call `step` in loops, and use `with` for each nested level."""

    def __init__(self) -> None:
        self._steps = 0
        self._deadline = 0.0
        self._depth = 0

    def step(self) -> None:
        self._steps += 1
        if self._steps % 64 == 0:
            now = time.thread_time()
            self._deadline = self._deadline or now + MAX_SECONDS
            if now > self._deadline:
                raise LimitError(f"it takes more than {MAX_SECONDS:g} s to analyse")

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitError(f"it nests more than {MAX_NESTING} levels deep")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


def check_length(length: int) -> None:
    if length > MAX_CHARACTERS:
        raise LimitError(f"it is longer than {MAX_CHARACTERS:,} characters")
