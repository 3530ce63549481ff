"""However a command ends, its temporary files do not stay for good."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

from commands.support import RAIDO, CommandTest

# Stands in for the C compiler. In the step that STALL names, it starts its output, says so through
# a pipe, and waits.
COMPILER = """#!/bin/sh
for output; do :; done
echo partial > "$output"
case " $* " in *" $STALL "*) echo $$ > "$STALLED"; exec sleep 60 ;; esac
"""


class TemporaryFiles(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("work/p.fut", "-- ==\n-- input { 1 } output { 1 }\ndef main (x: i32) = x\n")
        self.write("cc", COMPILER).chmod(0o755)
        (self.folder / "tmp").mkdir()
        os.mkfifo(self.folder / "stalled")
        self.environment.pop("HOME", None)
        self.environment |= {
            "CC": str(self.folder / "cc"),
            "STALL": "never",
            "STALLED": str(self.folder / "stalled"),
            "TMPDIR": str(self.folder / "tmp"),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
        }

    def leftovers(self) -> list[Path]:
        """All but the program, its products and the entries of the cache."""
        found = [*self.folder.glob("work/*"), *self.folder.glob("tmp/*")]
        found += self.folder.glob("cache/raido/*")
        entry = r"usage|(runtime|interface)-[0-9a-f]{32}\.(o|h|h\.gch)"
        return [path for path in found if not re.fullmatch(rf"p|p\.fut|p\.c|{entry}", path.name)]

    def start(self, step: str, *arguments: str) -> "subprocess.Popen[bytes]":
        """Returns once the C compiler has stalled in the step with this word in its command."""
        process = subprocess.Popen(
            [RAIDO, *arguments, "work/p.fut"],
            cwd=self.folder,
            env=self.environment | {"STALL": step},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(self.kill, process)
        (self.folder / "stalled").read_text()
        return process

    def kill(self, process: "subprocess.Popen[bytes]") -> None:
        if process.stdout and not process.stdout.closed:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def test_an_interrupted_compiler_cleans_up_and_stops_its_children(self) -> None:
        for step, number in [
            ("-c", signal.SIGTERM),
            ("-lm", signal.SIGINT),
            ("-lm", signal.SIGHUP),
        ]:
            with self.subTest(number.name):
                process = self.start(step, "c")
                self.assertNotEqual(self.leftovers(), [])
                process.send_signal(number)
                self.assertEqual(process.wait(), -number)
                self.assertEqual(self.leftovers(), [])
                process.communicate(timeout=30)  # The C compiler shares the pipe until it ends.

    def test_an_interrupted_test_cleans_up(self) -> None:
        # The command and the compiler that it started remove files from one folder, and may race.
        for _ in range(20):
            process = self.start("-lm", "test")
            process.terminate()
            process.communicate()
            self.assertEqual(self.leftovers(), [])

    def test_the_next_run_removes_what_a_killed_one_left(self) -> None:
        for step, command in [("-c", ["c"]), ("-lm", ["c"]), ("-lm", ["test"])]:
            with self.subTest(step=step, command=command):
                self.kill(self.start(step, *command))
                self.assertNotEqual(self.leftovers(), [])
                self.raido("test", "-C", "work/p.fut")
                self.assertEqual(self.leftovers(), [])

    def test_the_files_of_a_running_compiler_are_kept(self) -> None:
        self.start("-lm", "c")
        before = self.leftovers()
        self.raido("c", "work/p.fut")
        self.assertCountEqual(self.leftovers(), before)
        self.assertNotEqual(before, [])

    def test_the_file_size_limit_is_an_ordinary_error(self) -> None:
        script = 'ulimit -f 8 && exec "$0" c work/p.fut'
        printed = self.program("sh", "-c", script, RAIDO, status=2)
        self.assertIn("cannot write work/p.c: File too large", printed)
        self.assertEqual(os.listdir(self.folder / "work"), ["p.fut"])

    def test_a_missing_temporary_folder_is_named(self) -> None:
        del self.environment["XDG_CACHE_HOME"]
        self.environment["TMPDIR"] = str(self.folder / "absent")
        printed = self.raido("c", "work/p.fut", status=2)
        self.assertIn("absent: No such file or directory; set TMPDIR", printed)

    def test_a_full_output_is_no_internal_error(self) -> None:
        self.write("long.fut", "".join(f"entry f{k} (x: i32) = x + {k}\n" for k in range(200)))
        printed = self.program("sh", "-c", '"$0" dev long.fut > /dev/full', RAIDO, status=2)
        self.assertIn("No space left on device", printed)

    def test_a_pipe_is_written_to_and_not_replaced(self) -> None:
        reader = os.open(self.folder / "stalled", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.raido("c", "--library", "--depfile=stalled", "work/p.fut")
        self.assertEqual(os.read(reader, 100), b"work/p.c: work/p.fut\n")
