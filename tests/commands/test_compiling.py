"""The compiling commands and their executables, on good and bad files and data."""

from commands.support import RAIDO, CommandTest

TOTAL = "def main (rows: [][]i32) = i32.sum (flatten rows) / rows[0, 0]\n"


class Compiling(CommandTest):
    def test_every_command_has_help(self) -> None:
        commands = [line.split()[0] for line in self.raido("--help").splitlines()[3:]]
        self.assertIn("multicore", commands)
        for command in commands:
            self.assertIn(f"Usage: raido {command}", self.raido(command, "--help"))

    def test_absent_commands_say_so(self) -> None:
        self.assertIn("multicore", self.raido("ispc", "p.fut", status=2))
        self.assertIn("does not have Futhark's `fmt`", self.raido("fmt", status=2))
        self.assertIn("there is no command", self.raido("frobnicate", status=2))

    def test_works_under_the_name_futhark(self) -> None:
        (self.folder / "futhark").symlink_to(RAIDO)
        self.write("p.fut", "-- ==\n-- input { [[2, 4]] } output { 3 }\n" + TOTAL)
        self.assertIn("Futhark 0.27.1", self.program("./futhark", "--version"))
        self.assertIn("1 passed", self.program("./futhark", "test", "p.fut"))

    def test_errors_are_located_and_all_reported(self) -> None:
        self.write("p.fut", "def a : i32 = true\ndef b = a + 1\ndef c : bool = 1i8\n")
        printed = self.raido("c", "p.fut", status=2)
        self.assertIn("p.fut:1:15: error:", printed)
        self.assertIn("def a : i32 = true\n      |               ^^^^", printed)
        self.assertIn("p.fut:3:16: error:", printed)
        self.assertEqual(printed.count("error:"), 2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["p.fut"])

    def test_parser_recovers_at_the_next_declaration(self) -> None:
        self.write("p.fut", "def a = (1\ndef b = 2\ndef c = if b then 1\n")
        self.assertEqual(self.raido("check-syntax", "p.fut", status=2).count("error:"), 2)

    def test_warnings_can_be_silenced_or_fatal(self) -> None:
        self.write("p.fut", "def main (x: i32) = 1i32\n")
        self.assertIn("[unused-name]", self.raido("check", "p.fut"))
        self.assertEqual(self.raido("check", "-w", "p.fut"), "")
        self.raido("check", "--Werror", "p.fut", status=2)

    def test_missing_and_binary_files_are_named(self) -> None:
        self.assertIn("absent.fut", self.raido("check", "absent.fut", status=2))
        self.write("wide.fut", TOTAL.encode("utf-16"))
        self.assertIn(b"UTF-8", self.run_bytes(RAIDO, "check", "wide.fut", status=2))

    def test_a_c_file_in_the_way_is_kept(self) -> None:
        self.write("p.fut", TOTAL)
        mine = self.write("p.c", "int mine;\n")
        self.assertIn("p.c", self.raido("c", "p.fut", status=2))
        self.assertEqual(mine.read_text(), "int mine;\n")

    def test_odd_paths_stay_text(self) -> None:
        name = "a b/ü \"q\" 'r' $(x) \\ %s*/p"
        self.write(name + ".fut", TOTAL)
        self.raido("multicore", name + ".fut")
        self.assertEqual(self.program(name, stdin="[[2, 4]]"), "3i32\n")
        self.assertIn(name + ".fut:1:", self.program(name, stdin="[[0]]", status=1))
