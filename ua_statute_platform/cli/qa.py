"""`ua-statute qa`."""


def qa() -> None:
    raise NotImplementedError
