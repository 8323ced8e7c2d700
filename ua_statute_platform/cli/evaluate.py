"""`ua-statute evaluate`."""


def evaluate() -> None:
    raise NotImplementedError
