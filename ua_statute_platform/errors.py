"""The errors that are the user's to mend."""


class InputError(Exception):
    """A file, setting or service is not as needed. The message names the cause in one or two lines."""


def is_out_of_memory(error: BaseException) -> bool:
    """DuckDB, PyTorch and the system each say so in their own way."""
    said = f"{type(error).__name__} {error}".lower()
    signs = ("outofmemory", "allocate memory", "bad_alloc", "failed to map segment", "can't start new thread")
    return isinstance(error, MemoryError) or any(sign in said for sign in signs)
