"""The ways to run a program, and the settings that batches take turns at."""

import os
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ON_PROCESSORS = ("c", "multicore", "wasm", "wasm-multicore")
WAYS = ("interpreter", "optimiser", *ON_PROCESSORS, "opencl", "cuda", "vulkan", "simulator")

# With these, small inputs are shared among threads, and small filters run out of room.
EAGER = "-DRD_WORTH_SHARING=1.0f -DRD_FIRST_ROOM=300 -DRD_STRETCH=24"
# The default flags, then ones that compile faster. The last has vectors for no instruction set.
C_FLAGS = (
    "",
    f"-O1 -march=native {EAGER}",
    f"-O0 -march=native {EAGER}",
    "-O1 -march=native",
    f"-O1 -march=native {EAGER}",
    "-O0 -march=native",
    f"-O0 {EAGER}",
)
THREADS = (2, 3, 3, 5)
# Each version of a nest gets its turn, and so do grids that are too small for their work.
GPU_OPTIONS: tuple[list[str], ...] = (
    [],
    ["--default-threshold=0"],
    ["--default-thread-block-size=64", "--default-num-thread-blocks=3"],
    ["--default-threshold=40", "--default-thread-block-size=32"],
)


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None if it did not finish in time.
    printed: str  # Its results, or its error.
    warnings: str = field(default="", compare=False)

    def __str__(self) -> str:
        if self.status is None:
            return "no result in time"
        return self.printed if self.status == 0 else f"status {self.status}: {self.printed}"


@dataclass(frozen=True)
class Runner:
    raido: Path
    folder: Path
    turn: int  # Chooses the settings.
    seconds: float = 600

    def command(self, way: str, words: list[str], given: str = "") -> Outcome:
        flags = C_FLAGS[self.turn % len(C_FLAGS)] if way in ON_PROCESSORS else "-O0"
        if way.startswith("wasm"):
            # Unoptimised, a function may have more locals than an engine allows.
            flags = flags.replace("-march=native", "").replace("-O0", "-O1")
        environment = {**os.environ, "RAIDO_VERIFY": "1", "CFLAGS": flags}
        if way == "opencl" and self.turn % 5 != 0:
            # PoCL would spend most of the time optimising.
            environment["POCL_EXTRA_BUILD_FLAGS"] = "-cl-opt-disable"
        if way == "simulator":
            environment["LD_LIBRARY_PATH"] = str(self.raido.parent / "tests" / "gpu_simulator")
        pipe = subprocess.PIPE
        with subprocess.Popen(
            words,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
            errors="replace",
            cwd=self.folder,
            env=environment,
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(given, self.seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return Outcome(None, "")
        if process.returncode != 0:
            return Outcome(process.returncode, errors[-4000:])
        return Outcome(0, output, errors)

    def options(self, way: str) -> list[str]:
        if way.endswith("multicore"):
            return [f"--num-threads={THREADS[self.turn % len(THREADS)]}"]
        return [] if way in ON_PROCESSORS else GPU_OPTIONS[self.turn % len(GPU_OPTIONS)]

    def run(self, way: str, source: str, given: str, entry: str = "main") -> Outcome:
        (self.folder / "p.fut").write_text(source)
        if way in ("interpreter", "optimiser"):
            command = "run" if way == "interpreter" else "dev"
            return self.command(way, [str(self.raido), command, "-e", entry, "p.fut"], given)
        back_end = "cuda" if way == "simulator" else way
        compiled = self.command(way, [str(self.raido), back_end, "-w", "p.fut"])
        if compiled.status != 0:
            return compiled
        return self.command(way, ["./p", "-e", entry, *self.options(way)], given)
