"""WebAssembly's executables, servers and libraries, under Node."""

import shutil
from pathlib import Path

from commands.support import RAIDO, CommandTest

HERE = Path(__file__).parent
PROGRAM = """
def depth (n: i64) : i64 = if n == 0 then 0 else (depth (n - 1) * 3 + n) % 1000003
entry main (xs: []i32) = map (+ 1) xs
entry count (n: i64) = iota n
entry tuned = #[param(scale)] 3i64
entry recurse (n: i64) = i64.sum (map (\\i -> depth (n + i % 2)) (iota 4))
"""


class OneThread(CommandTest):
    back_end = "wasm"

    def test_an_executable_behaves_as_a_native_one(self) -> None:
        self.write("p.fut", PROGRAM)
        self.raido(self.back_end, "p.fut")
        self.raido("c", "p.fut", "-o", "native")
        self.assertEqual(self.program("./p", stdin="[1, 2]"), "[2i32, 3i32]\n")
        self.assertIn("there is more input", self.program("./p", stdin="[1] [2]", status=1))
        self.assertRegex(self.program("./p", "-n", "-t", "/dev/stdout", stdin="[1]"), r"^\d+\n$")
        tuned = self.program("./p", "-e", "tuned", "--param", "scale=4294967297")
        self.assertEqual(tuned, "4294967297i64\n")

        # The reader is slow, so the pipe fills up.
        piped = "echo 200000 | {} -e count -b | (sleep 1; cksum)"
        sums = [self.program("sh", "-c", piped.format(each)) for each in ("./p", "./native")]
        self.assertEqual(*sums)

        deep = [self.program(each, "-e", "recurse", stdin="200000") for each in ("./p", "./native")]
        self.assertEqual(*deep)
        endless = self.program("./p", "-e", "recurse", stdin="1000000000", status=1)
        self.assertIn("Recursion is too deep", endless)

        for size in (2**28, 2**29 + 1, 2**32 + 1):
            printed = self.program("./p", "-e", "count", stdin=str(size), status=1)
            self.assertIn(f"Out of memory: failed to allocate {8 * size} bytes", printed)
        wrapping = b"b\2\1 i32" + (2**32 + 1).to_bytes(8, "little") + bytes(4)
        self.assertIn("impossibly large", self.program("./p", stdin=wrapping, status=1))

        self.write("package.json", '{"type": "module"}')
        (self.folder / "link").symlink_to("p")
        self.assertEqual(self.program("./link", stdin="[1]"), "[2i32]\n")
        self.environment["PATH"] = str(self.folder)
        self.assertIn("install nodejs", self.program("./p", status=1))

    def test_a_library_serves_javascript_and_typescript(self) -> None:
        for name in ("library.fut", "client.mjs", "client.mts"):
            shutil.copy(HERE / name, self.folder)
        self.raido(self.back_end, "--library", "library.fut")
        self.assertIn("# pass 13\n", self.program("node", "--test-reporter=tap", "client.mjs"))
        options = "--noEmit --strict --target es2022 --module node16 --lib es2022"
        self.assertEqual(self.program("tsc", *options.split(), "client.mts"), "")


class Threads(OneThread):
    back_end = "wasm-multicore"


class Files(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("p.fut", "entry next (x: i32) = x + 1")

    def test_a_library_may_have_any_name_and_prefix(self) -> None:
        self.raido(
            "wasm", "--library", "--prefix", "mine", "--api", "0.25", "p.fut", "-o", '@a "#%'
        )
        (self.folder / '@a "#%.mjs').rename(self.folder / "module.mjs")
        self.write(
            "client.mjs",
            'import { newFutharkContext } from "./module.mjs";\n'
            "console.log((await newFutharkContext()).next(1));",
        )
        self.assertEqual(self.program("node", "client.mjs"), "2\n")

    def test_a_thread_that_cannot_start_is_an_exception(self) -> None:
        self.raido("wasm-multicore", "--library", "p.fut")
        client = """
            import Module from "./p.mjs";
            import { rmSync } from "node:fs";
            console.log((await Module({ threads: 3 })).threads);
            rmSync("p.mjs");
            await Module({ threads: 3 }).catch((error) => console.log(error.message));"""
        printed = self.program("node", "--input-type=module", "-e", client)
        self.assertRegex(printed, r"^3\ncannot start a thread from .*p.mjs\n$")

    def test_a_module_that_someone_wrote_is_kept(self) -> None:
        mine = self.write("p.mjs", "console.log(1);")
        self.assertIn("p.mjs is in the way", self.raido("wasm", "--library", "p.fut", status=2))
        self.assertEqual(mine.read_text(), "console.log(1);")

    def test_missing_emscripten_is_named(self) -> None:
        self.environment["PATH"] = str(self.folder)
        self.assertIn("apt install emscripten", self.program(RAIDO, "wasm", "p.fut", status=2))
