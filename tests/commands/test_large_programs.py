"""Large programs are compiled in units, and their tasks are cached and shared."""

import shutil
from pathlib import Path

from commands.support import CommandTest

COUNT = 36


def shifts(edited: int) -> str:
    """Entry points whose tasks all differ. One is `edited`, and moves the lines of the rest."""
    return "".join(
        f"entry e{n} (xs: []i64) = i64.sum (map (\\x -> x / {n + 3}"
        + ("\n\n + 1" if n == edited else "")
        + ") xs)\n"
        for n in range(COUNT)
    )


class LargePrograms(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")

    def cached(self, pattern: str) -> list[Path]:
        return sorted(self.folder.glob("cache/raido/" + pattern))

    def build_and_check(self, edited: int) -> None:
        self.write("p.fut", shifts(edited))
        self.raido("multicore", "p.fut")
        for n in (0, 5, COUNT - 1):
            expected = 1000 // (n + 3) + (n == edited)
            self.assertEqual(self.program("./p", "-e", f"e{n}", stdin="[1000]"), f"{expected}i64\n")

    def test_an_edit_compiles_only_the_task_that_it_changes(self) -> None:
        self.build_and_check(edited=-1)
        self.assertEqual(len(self.cached("task-*")), COUNT)
        objects = len(self.cached("tasks-*.o"))
        self.build_and_check(edited=5)
        self.assertEqual(len(self.cached("task-*")), COUNT + 1)
        self.assertEqual(len(self.cached("tasks-*.o")), objects + 1)

        with self.subTest("an object that is damaged or lost is made again"):
            first, *others = self.cached("tasks-*.o")
            shutil.copy(others[0], first)
            others[0].unlink()
            self.build_and_check(edited=5)

    def test_a_program_that_sorts_leaves_objects_that_others_can_link(self) -> None:
        sorting = 'import "/raido/sort"\nentry rows (xss: [][]f64) = map sort.f64.sort xss\n'
        self.write("sorts.fut", shifts(edited=-1) + sorting)
        self.raido("multicore", "sorts.fut")
        self.assertIn("T rd_sort", self.program("nm", "sorts"))
        self.build_and_check(edited=-1)
        self.assertNotIn("rd_sort", self.program("nm", "p"))

    def test_each_level_of_a_portable_program_has_its_own_tasks(self) -> None:
        self.environment["CFLAGS"] = "-O0"
        self.write("p.fut", shifts(edited=-1) + 'import "/raido/sort"\nentry main = sort.i32.sort')
        for _ in ("compiled", "taken from the cache"):
            self.raido("multicore", "--portable", "p.fut")
            for level in ("baseline", "avx2", "avx512"):
                self.environment["RAIDO_LEVEL"] = level
                self.assertEqual(self.program("./p", "-e", "e7", stdin="[1000]"), "100i64\n")
                self.assertEqual(self.program("./p", stdin="[2, 1]"), "[1i32, 2i32]\n")

    def test_tasks_that_differ_in_constants_are_compiled_once(self) -> None:
        self.write(
            "p.fut",
            "".join(
                f"entry e{n} (xss: [][]f32) = map (map (\\x -> x * {n + 2} + 0.5)) xss\n"
                for n in range(6)
            ),
        )
        self.raido("multicore", "p.fut")
        shared = (self.folder / "p.c").read_text().count("RD_TASK void")
        self.assertEqual(self.program("./p", "-e", "e4", stdin="[[1, 2]]"), "[[6.5f32, 12.5f32]]\n")
        self.write("one.fut", "entry e (xss: [][]f32) = map (map (\\x -> x * 2 + 0.5)) xss")
        self.raido("multicore", "--library", "one.fut")
        self.assertEqual(shared, (self.folder / "one.c").read_text().count("RD_TASK void"))

    def test_the_vector_loops_of_a_very_large_task_are_functions(self) -> None:
        steps = "".join(f" |> (\\x -> x * 3 ^ (x >> {1 + n % 5}))" for n in range(40))
        rows = "".join(f" |> map (\\x -> (x + {n}){steps}) |> opaque" for n in range(8))
        self.write("p.fut", f"def main (xss: [][]i32) = map (\\xs -> xs{rows}) xss")
        self.raido("multicore", "p.fut")
        self.assertIn("void piece_", (self.folder / "p.c").read_text())
        data = str([list(range(start, start + 37)) for start in (0, 100)])
        self.assertEqual(self.program("./p", stdin=data), self.raido("run", "p.fut", stdin=data))

    def test_a_gradient_saves_only_what_its_loops_overwrite(self) -> None:
        self.write(
            "p.fut",
            """def sweep [n] (a: [n][n]f64) =
                 (loop a = copy a for i in 1..<n do
                    loop a for j < n do a with [i, j] = a[i - 1, j] * a[i, j])[n - 1, 0]
               def main (n: i64) = f64.sum (flatten (vjp sweep (replicate n (replicate n 1)) 1))""",
        )
        self.raido("c", "p.fut")
        # A copy of the matrix for each row would take 8 GB.
        printed = self.program("sh", "-c", "ulimit -v 500000; ./p", stdin="1000")
        self.assertEqual(printed, "1000.0f64\n")

    def test_a_gradient_does_not_log_more_than_the_array_holds(self) -> None:
        self.write(
            "p.fut",
            """def stir [n] (a: [n][2][2]f64) =
                 (loop a = copy a for i < n do loop a for j < n do loop a for k < n do
                    a with [j, 0, 0] = a[j, 0, 0] * a[k, 1, 1] * a[i, 0, 1])[0, 0, 0]
               def main (n: i64) = (vjp stir (replicate n [[1, 1], [1, 1]]) 1)[0, 0, 0]""",
        )
        self.raido("c", "p.fut")
        # A log of every update would take 860 MB.
        self.assertEqual(self.program("sh", "-c", "ulimit -v 500000; ./p", stdin="300"), "1.0f64\n")
