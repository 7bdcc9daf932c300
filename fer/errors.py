"""Faults that the user can cure, which are shown without a traceback."""


class FerError(Exception):
    """Its message names the cause and the cure."""


USER_ERRORS = (FerError, OSError)


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
