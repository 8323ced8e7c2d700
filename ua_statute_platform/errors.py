"""The one kind of error that is the user's to mend."""


class InputError(Exception):
    """A file, setting or service is not as needed. The message names the cause in one or two lines."""
