import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookline.system.locks import LockBusy, locked

TAKE = "import sys; from hookline.system.locks import locked\nwith locked(sys.argv[1]): print(flush=True); input()"


def test_another_process_keeps_the_lock_until_it_dies(tmp_path):
    path = tmp_path / "私の lock"
    with subprocess.Popen([sys.executable, "-c", TAKE, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        with pytest.raises(LockBusy, match="私の lock"), locked(str(path), timeout=0):
            pass
        other.kill()
    with locked(str(path), timeout=0):
        pass


def test_threads_take_turns(tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("0")

    def add_one(_):
        with locked(f"{counter}.lock"):
            before = int(counter.read_text())
            time.sleep(0.002)
            counter.write_text(str(before + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(20)))
    assert counter.read_text() == "20"


def test_a_fresh_hook_does_not_import_filelock():
    code = (
        "import sys, hookline.engine; from hookline.resident import control, fresh; sys.exit('filelock' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
