"""`ua-statute suggest`."""


def suggest() -> None:
    raise NotImplementedError
