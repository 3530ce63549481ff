class Error(Exception):
    """A device, a driver or the C compiler is missing or failed. Also the base of the others."""

    __module__ = "raido"


class CompileError(Error):
    """The program is at fault. The message holds the compiler's diagnostics."""

    __module__ = "raido"


class CompileWarning(UserWarning):
    """Something in the program looks like a mistake. It has the place in the program."""

    __module__ = "raido"


class RunError(Error):
    """A check failed while the program ran. The message names the place in the program."""

    __module__ = "raido"
