"""Starting real servers on loopback."""

import time


def wait_until(condition, seconds=240):
    """The limit only ends a hang; it times nothing."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result
