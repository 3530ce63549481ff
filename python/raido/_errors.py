class Error(Exception):
    """A device, a driver or the C compiler is missing or failed. Also the base of the others."""

    __module__ = str(__package__)


class CompileError(Error):
    """The program is at fault. The message holds the compiler's diagnostics."""

    __module__ = str(__package__)


class CompileWarning(UserWarning):
    """Something in the program looks like a mistake. It has the place in the program."""

    __module__ = str(__package__)


class RunError(Error):
    """A check failed while the program ran. The message names the place in the program."""

    __module__ = str(__package__)
