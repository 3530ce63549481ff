"""What the tests of the commands share: a scratch folder, and a way to run `raido` in it."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

RAIDO = os.environ.get("RAIDO", str(Path(__file__).resolve().parents[2] / "build" / "raido"))
BUILD = Path(RAIDO).parent


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        # The C library then fills what it allocates, so a read of unset memory shows every time.
        self.environment = dict(os.environ, MALLOC_PERTURB_="90")

    def use_gpu_simulator(self) -> None:
        self.environment["LD_LIBRARY_PATH"] = str(BUILD / "tests" / "gpu_simulator")

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_bytes(self, *command: str, stdin: str | bytes = b"", status: int = 0) -> bytes:
        """Checks the exit status, and returns standard output followed by standard error."""
        result = subprocess.run(
            command,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            env=self.environment,
            timeout=300,
        )
        printed = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, printed.decode(errors="replace"))
        return printed

    def program(self, *command: str, stdin: str | bytes = b"", status: int = 0) -> str:
        return self.run_bytes(*command, stdin=stdin, status=status).decode()

    def raido(self, *arguments: str, stdin: str | bytes = b"", status: int = 0) -> str:
        return self.program(RAIDO, *arguments, stdin=stdin, status=status)
