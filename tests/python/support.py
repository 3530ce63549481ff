import functools
import re
import subprocess
import tempfile
from pathlib import Path

import raido

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


@functools.cache
def values(backend="multicore"):
    return raido.load(HERE / "values.fut", backend)


@functools.cache
def records(backend="interpreter"):
    return raido.load(HERE / "records.fut", backend)


def scratch_folder(test):
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


def logging_compiler(folder):
    """Gives a C compiler that logs its runs, and a function that counts objects and programs."""
    script, log = folder / "cc", folder / "cc.log"
    script.write_text(f'#!/bin/sh\necho "$@" >> "{log}"\nexec cc "$@"\n')
    script.chmod(0o755)
    log.touch()

    def count():
        runs = [line.split() for line in log.read_text().splitlines()]
        return sum("-c" in words for words in runs), sum("-shared" in words for words in runs)

    return str(script), count


def examples(page, language):
    """The fenced blocks of a page of the manual."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    assert finished.returncode == 0, f"{command}\n{finished.stdout}{finished.stderr}"
    return finished.stdout
