"""`ua-statute extract`."""


def extract() -> None:
    raise NotImplementedError
