"""The `%%futhark` cell magic of IPython and Jupyter, which `%load_ext raido` imports."""

import argparse
import sys
from typing import Any, get_args

from IPython.core.error import UsageError
from IPython.core.magic_arguments import MagicArgumentParser

from ._devices import Backend
from ._errors import Error
from ._names import is_python_name
from ._programs import Module, compile


def _parser() -> Any:
    parser = MagicArgumentParser(
        prog="%%futhark",
        description="Compiles the cell as a Futhark program, and binds its entry points.",
    )
    parser.add_argument("name", nargs="?", help="bind only the module, to this name")
    parser.add_argument("-b", "--backend", choices=get_args(Backend), default="multicore")
    parser.add_argument("--device", type=int, default=0, help="an index among the back end's")
    parser.add_argument("--threads", type=int, default=0, help="a limit for multicore")
    parser.add_argument(
        "--entry-point",
        dest="entry_points",
        metavar="NAME",
        action="append",
        default=[],
        help="another top-level function to treat as an entry point",
    )
    return parser


def _compile(source: str, options: argparse.Namespace) -> Module:
    try:
        # The path is part of the cache's key, so it must not hold the number of the execution.
        return compile(
            source,
            options.backend,
            path="<cell>",
            device=options.device,
            threads=options.threads,
            entry_points=options.entry_points,
        )
    except ValueError as error:
        raise UsageError(str(error)) from None
    except Error as error:
        # IPython shows these lines in place of a traceback, and the cell still counts as failed.
        lines = str(error).splitlines()
        vars(error)["_render_traceback_"] = lambda: lines
        raise


class _Magic:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.parser = _parser()
        self.blank_lines = 0

    def count_blank_lines(self, execution: Any) -> None:
        """IPython drops the blank lines above the magic's own, but an editor numbers them."""
        text = execution.raw_cell
        above = text[: len(text) - len(text.lstrip())]
        self.blank_lines = above.count("\n") if text.startswith("%%futhark", len(above)) else 0

    def run(self, line: str, cell: str) -> None:
        options = self.parser.parse_argstring(line)
        if options.name is not None and not is_python_name(options.name):
            raise UsageError(f"`{options.name}` cannot name a module in Python")
        module = _compile("\n" * (self.blank_lines + 1) + cell, options)
        if not module.__all__:
            raise UsageError("the cell has no entry point; write `entry` in place of a `def`")
        if options.name is None:
            self.bind_entry_points(module)
        else:
            module.__name__ = options.name
            self.shell.push({options.name: module})

    def bind_entry_points(self, module: Module) -> None:
        for name in module.__all__:
            if is_python_name(name):
                self.shell.push({name: module[name]})
            else:
                advice = f'write `%%futhark m`, and call m["{name}"]'
                print(f"`{name}` is not a name in Python; {advice}", file=sys.stderr)


def register(shell: Any) -> None:
    magic = _Magic(shell)

    def futhark(line: str, cell: str) -> None:
        magic.run(line, cell)

    futhark.__doc__ = magic.parser.format_help()
    shell.events.register("pre_run_cell", magic.count_blank_lines)
    shell.register_magic_function(futhark, "cell")
