"""Compiles a program's kernels with the vendors' own compilers, which need no GPU."""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path


class CompileError(Exception):
    """Holds the compiler's log."""


def kernel_source(raido: str, backend: str, program: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        executable, source = Path(folder, "program"), Path(folder, "kernels")
        quick = {**os.environ, "CFLAGS": "-O0"}
        subprocess.run([raido, backend, "-w", program, "-o", executable], check=True, env=quick)
        subprocess.run([executable, f"--dump-{backend}", source], check=True)
        return source.read_bytes()


def compile_kernels(library: Path, source: bytes, options: list[str]) -> str:
    """Gives the log of NVRTC or hiprtc, whose functions differ only in their prefix."""
    loaded = ctypes.CDLL(str(library))
    prefix = library.name.removeprefix("lib").split(".")[0]

    def call(name: str, *arguments: object) -> int:
        return int(getattr(loaded, prefix + name)(*arguments))

    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    call("CreateProgram", ctypes.byref(program), source, b"kernels", 0, None, None)
    words = [word.encode() for word in ("-w", *options)]
    status = call("CompileProgram", program, len(words), (ctypes.c_char_p * len(words))(*words))
    call("GetProgramLogSize", program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value + 1)
    call("GetProgramLog", program, log)
    call("DestroyProgram", ctypes.byref(program))
    if status != 0:
        raise CompileError(log.value.decode())
    return log.value.decode()
