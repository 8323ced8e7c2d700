"""`ua-statute ingest`."""


def ingest() -> None:
    raise NotImplementedError
