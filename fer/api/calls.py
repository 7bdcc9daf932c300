"""What every exported function does around its work."""

import functools
from collections.abc import Callable
from contextlib import nullcontext

from fer.api.progress import PythonDisplay
from fer.errors import FerError, describe
from fer.feedback import DISPLAY, Display


def public[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Show progress, unless a display has been chosen. Raise `FerError` where a command would exit."""

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            with DISPLAY.set(PythonDisplay()) if type(DISPLAY.get()) is Display else nullcontext():
                return function(*arguments, **keywords)
        except OSError as error:
            raise FerError(describe(error)) from error

    return call
