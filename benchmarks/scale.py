"""Times the compiler on very large programs, and its own share again at ten times the size."""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path


def literal(count: int) -> str:
    return f"def main (i: i64) = [{', '.join(str(n * 7 % 1000) for n in range(count))}][i]"


def bindings(count: int) -> str:
    lets = "".join(f"  let x{n + 1} = x{n} * 3 + {n}\n" for n in range(count))
    return f"def main (x0: i32) =\n{lets}  in x{count}"


def terms(count: int) -> str:
    return "def main (xs: []i32) = " + " + ".join(f"xs[{n}]" for n in range(count))


def pipeline(count: int) -> str:
    return "def main (xs: []f32) = xs" + "".join(
        f"\n  |> map (\\x -> x * 0.5 + {n})" for n in range(count)
    )


def doubling(count: int) -> str:
    calls = "".join(f"def f{n + 1} (x: i32) = f{n} (f{n} x + {n})\n" for n in range(count))
    return f"def f0 (x: i32) = x * x + 1\n{calls}def main = f{count}"


def entry_points(count: int) -> str:
    return "".join(f"entry e{n} (xs: []i32) = map (+ {n}) xs\n" for n in range(count))


def chain(count: int) -> str:
    calls = "".join(f"def f{n + 1} (x: i32) = f{n} x * 3 + {n}\n" for n in range(count))
    return f"def f0 (x: i32) = x\n{calls}def main = f{count}"


def cases(count: int) -> str:
    arms = "".join(f"\n  case {n} -> {n * n}" for n in range(count))
    return f"def main (x: i32) : i32 = match x{arms}\n  case _ -> 0"


CASES: list[tuple[str, Callable[[int], str], int]] = [
    ("elements of a literal", literal, 100_000),
    ("`let`s", bindings, 10_000),
    ("terms of a sum", terms, 5_000),
    ("maps in a pipeline", pipeline, 300),
    ("functions that call the previous one twice", doubling, 20),
    ("entry points", entry_points, 1_000),
    ("functions that call the previous one once", chain, 1_000),
    ("cases of a `match`", cases, 300),
]


def compile_source(raido: str, source: str, *options: str) -> tuple[float, float]:
    """The seconds, and the megabytes of the largest process."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program.fut")
        program.write_text(source)
        start = time.perf_counter()
        process = subprocess.Popen([raido, "multicore", *options, str(program)])
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit("the compiler failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raido", default="raido", metavar="COMMAND")
    raido = parser.parse_args().raido
    print("| Program | With the C compiler, s | MB | Raido alone, s | At ten times the size, s |")
    print("| --- | --: | --: | --: | --: |")
    for name, generate, count in CASES:
        seconds, megabytes = compile_source(raido, generate(count))
        alone, tenfold = (
            compile_source(raido, generate(n), "--library")[0] for n in (count, 10 * count)
        )
        print(
            f"| {count:,} {name} | {seconds:.1f} | {megabytes:.0f} | {alone:.2f} | {tenfold:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
