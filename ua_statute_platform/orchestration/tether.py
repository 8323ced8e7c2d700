"""Runs a command until this process's standard input closes, and then ends all that the command started.

The system closes that pipe when the process that holds it dies, even by SIGKILL, so no server outlives its owner.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

GRACE_SECONDS = 15


def main() -> None:
    server = psutil.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, start_new_session=True)
    released = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    released.start()
    while released.is_alive() and server.poll() is None:
        released.join(0.2)
    family = [server]
    with suppress(psutil.NoSuchProcess):
        family += server.children(recursive=True)
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGINT)
    with suppress(psutil.TimeoutExpired):
        server.wait(GRACE_SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    for process in family:  # those that left the group
        with suppress(psutil.NoSuchProcess):
            process.kill()


if __name__ == "__main__":
    main()
