"""`raido fmt`: its style, what it must preserve, and how it treats files."""

import functools
import os
import pty
import random
import re
import subprocess
import unittest
from pathlib import Path

from commands.support import RAIDO, CommandTest

PROJECT = Path(__file__).resolve().parents[2]
CASES = PROJECT / "tests" / "formatting"

UNTIDY = "let f (x:i32) = -- größe\n      x+1\n"
TIDY = "def f (x: i32) =\n  -- größe\n  x + 1\n"

# These tests have a lexer of their own, so that they do not depend on the one being tested.
TOKEN = re.compile(
    r"""--[^\n]*
      | "(?:\\.|[^"\\\n])*"
      | '(?:\\.[^']*|[^\\])'
      | (?<!\.)0[xX]\w*(?:\.[0-9a-fA-F]\w*)?(?:(?<=[pP])[-+]\w+)?
      | \d\w*(?:\.\d\w*)?(?:(?<=[eE])[-+]\w+)?
      | \#?[^\W\d][\w']*
      | \#\[ | \?\?\? | \.\.[.<>]? | :>
      | [-+*/%=!><|&^][-+*/%=!><|&^.]*
      | \S""",
    re.VERBOSE,
)


def comments_of(text: str) -> list[str]:
    return [token.rstrip() for token in TOKEN.findall(text) if token.startswith("--")]


def disturbed(text: str, seed: int, share: float) -> str:
    """The same program, with comments and line breaks after about `share` of its tokens."""
    generator = random.Random(seed)
    insertions = ["\n", "\n", "\n\n\t", " -- {}\n", "\n-- {}\n\n", "\n-- | {}\n-- more\n"]

    def disturb(token: re.Match[str]) -> str:
        # A space before a bracket or a dot would change the program.
        is_joined = text.startswith(("[", "."), token.end())
        if is_joined or generator.random() >= share:
            return token[0]
        return token[0] + generator.choice(insertions).format(token.end())

    return TOKEN.sub(disturb, text)


@functools.cache
def project_programs() -> dict[str, str]:
    """The project's own programs, apart from those that are meant not to parse."""
    programs = {}
    for folder in ["prelude", "library", "examples", "benchmarks", "tests"]:
        for path in sorted((PROJECT / folder).rglob("*.fut")):
            if subprocess.run([RAIDO, "check-syntax", path], capture_output=True).returncode == 0:
                programs["-".join(path.relative_to(PROJECT).parts)] = path.read_text("utf-8-sig")
    assert len(programs) > 200
    return programs


class Style(CommandTest):
    def test_cases(self) -> None:
        inputs = sorted(CASES.glob("*.in.fut"))
        self.assertTrue(inputs)
        for path in inputs:
            with self.subTest(path.name):
                expected = path.with_name(path.name.replace(".in.", ".out."))
                self.assertEqual(self.raido("fmt", stdin=path.read_bytes()), expected.read_text())
                self.raido("fmt", "--check", str(expected))

    def test_files_without_declarations(self) -> None:
        self.assertEqual(self.raido("fmt", stdin=" \n\n"), "")
        self.assertEqual(self.raido("fmt", stdin="\n -- | a \n\n\n--b"), "-- | a\n\n--b\n")


class Preservation(CommandTest):
    """Formatting keeps the tree and the comments, and a second run changes nothing."""

    def tree(self, text: str) -> str:
        return self.raido("dev", "--syntax", str(self.write("tree.fut", text)))

    def check(self, programs: dict[str, str]) -> None:
        for name, text in programs.items():
            self.write(name, text)
        self.raido("fmt", *programs)
        self.raido("fmt", "--check", *programs)
        results = {name: (self.folder / name).read_text() for name in programs}
        for name, text in programs.items():
            self.assertEqual(comments_of(results[name]), comments_of(text), name)
        # The tree has a line for each declaration, so one run serves for all the programs.
        before = self.tree("\n".join(programs.values())).splitlines()
        after = self.tree("\n".join(results.values())).splitlines()
        for old, new in zip(before, after, strict=True):
            self.assertEqual(new, old)

    def test_the_projects_programs(self) -> None:
        self.check(project_programs())

    def test_with_comments_and_breaks_anywhere(self) -> None:
        programs = project_programs()
        for seed, share in enumerate([0.03, 0.2, 1]):
            with self.subTest(share=share):
                self.check({name: disturbed(text, seed, share) for name, text in programs.items()})

    def test_every_construct_with_comments_and_breaks_anywhere(self) -> None:
        text = "".join(path.read_text() for path in sorted(CASES.glob("*.in.fut")))
        self.check({f"{seed}.fut": disturbed(text, seed, 0.02 * seed) for seed in range(1, 21)})

    def test_the_tree_shows_meaning_and_not_layout(self) -> None:
        expressions = """
            a - b | a (-b) | b - a | (a - b) | a[b] | a [b] | a[b:] | a[:b] | a[::b] | a.b | (a).b
            1 | 2 | 1.0 | 1.5 | 1i32 | 1i64 | "a" | "b" | -a | !a | a : b | a :> b | a...b | a..<b
            (+ a) | (a +) | \\a -> b | \\_ -> b | \\(a: b) -> b | \\(a: *b) -> b | #[a] b | #[b] b
            loop a for b < c do d | loop a for b in c do d | loop a = a for b in c do d"""
        texts = [f"def f = {part}" for part in re.split(r"[|\n]", expressions.strip())]
        texts += ["entry f = 1", "local def f = 1", "#[a] def f = 1", "def f 'a = 1"]
        texts += ["def f '^a = 1", "def f [a] = 1", "type t = a", "type~ t = a"]
        self.assertEqual(len(set(self.tree("\n".join(texts)).splitlines())), len(texts))
        self.assertEqual(self.tree(UNTIDY), self.tree(TIDY))


class Files(CommandTest):
    def test_formats_in_place_and_leaves_nothing_behind(self) -> None:
        paths = [self.write("a.fut", UNTIDY), self.write("b.fut", UNTIDY)]
        self.assertEqual(self.raido("fmt", "a.fut", "b.fut"), "")
        self.assertEqual([path.read_text() for path in paths], [TIDY, TIDY])
        self.assertEqual(sorted(self.folder.iterdir()), paths)

    def test_files_as_editors_save_them(self) -> None:
        variants = [
            ("byte-order mark", "\ufeff" + TIDY),
            ("carriage returns", TIDY.replace("\n", "\r\n")),
            ("carriage returns", TIDY.replace("\n", "\r")),
            ("no line feed", TIDY.rstrip()),
            ("a.fut:2:1", TIDY.replace("  ", "\t")),
        ]
        for cause, text in variants:
            with self.subTest(text):
                path = self.write("a.fut", text)
                self.assertIn(cause, self.raido("fmt", "--check", "a.fut", status=1))
                self.raido("fmt", "a.fut")
                self.assertEqual(path.read_bytes(), TIDY.encode())

    def test_columns_count_characters(self) -> None:
        text = "def a =\n  größe x\n        y\n"
        self.assertEqual(self.raido("fmt", stdin=text), text)

    def test_a_comment_need_not_be_utf_8(self) -> None:
        text = b"-- gr\xf6\xdfe\ndef a = 1\n"
        self.assertEqual(self.run_bytes(RAIDO, "fmt", stdin=text.replace(b" = ", b"=")), text)

    def test_check_names_each_file_and_changes_none(self) -> None:
        path = self.write("a.fut", "def a = 1\ndef b=2\n")
        self.write("b.fut", TIDY)
        self.write("c.fut", UNTIDY)
        printed = self.raido("fmt", "--check", "a.fut", "b.fut", "c.fut", status=1)
        self.assertEqual(re.findall(r"\w\.fut:\d+:\d+", printed), ["a.fut:2:6", "c.fut:1:1"])
        self.assertEqual(path.read_text(), "def a = 1\ndef b=2\n")
        self.assertEqual(self.raido("fmt", "--check", stdin=TIDY), "")
        self.assertIn("<stdin>:1:1", self.raido("fmt", "--check", stdin=UNTIDY, status=1))

    def test_a_bad_file_is_left_alone_and_stops_no_other(self) -> None:
        broken = self.write("broken.fut", "def a  = 1\ndef b = (\n")
        good = self.write("good.fut", UNTIDY)
        printed = self.raido("fmt", "broken.fut", "missing.fut", ".", "good.fut", status=2)
        for message in ["broken.fut:2:", "cannot read missing.fut", "Is a directory"]:
            self.assertIn(message, printed)
        self.assertEqual(broken.read_text(), "def a  = 1\ndef b = (\n")
        self.assertEqual(good.read_text(), TIDY)
        self.assertNotIn("def a = 1", self.raido("fmt", stdin=broken.read_text(), status=2))

    def test_keeps_the_mode_and_links(self) -> None:
        target = self.write("real/a.fut", UNTIDY)
        target.chmod(0o750)
        link = self.folder / "link.fut"
        link.symlink_to("real/a.fut")
        self.raido("fmt", "link.fut")
        self.assertTrue(link.is_symlink())
        self.assertEqual(target.read_text(), TIDY)
        self.assertEqual(target.stat().st_mode & 0o7777, 0o750)

    def test_a_reader_never_sees_half_a_file(self) -> None:
        with self.write("a.fut", UNTIDY).open() as reader:
            self.raido("fmt", "a.fut")
            self.assertEqual(reader.read(), UNTIDY)

    def test_does_not_rewrite_a_formatted_file(self) -> None:
        path = self.write("a.fut", TIDY)
        os.utime(path, (0, 0))
        self.raido("fmt", "a.fut")
        self.assertEqual(path.stat().st_mtime, 0)

    @unittest.skipIf(os.geteuid() == 0, "root may write any file")
    def test_respects_a_read_only_file(self) -> None:
        path = self.write("a.fut", UNTIDY)
        path.chmod(0o444)
        self.assertIn("Permission denied", self.raido("fmt", "a.fut", status=2))
        self.assertEqual(path.read_text(), UNTIDY)

    def test_does_not_replace_a_pipe(self) -> None:
        self.assertIn("not a regular file", self.raido("fmt", "/dev/stdin", stdin=UNTIDY, status=2))

    def on_terminal(self, **variables: str) -> str:
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        text = b'let a = "if" -- let'
        subprocess.run([RAIDO, "fmt"], input=text, stdout=terminal, env=variables, check=True)
        printed = b""
        while printed.count(b"\n") < 3:
            printed += os.read(reader, 4096)
        return printed.decode().replace("\r", "")

    def test_highlights_on_a_terminal(self) -> None:
        painted = self.on_terminal(TERM="xterm")
        plain = self.on_terminal(TERM="xterm", NO_COLOR="1")
        self.assertEqual(re.findall("\x1b[^m]*m(.*?)\x1b\\[0m", painted), ["def", '"if"', "-- let"])
        self.assertEqual(re.sub("\x1b[^m]*m", "", painted), plain)
        self.assertEqual(plain, 'def a = "if"\n\n-- let\n')


class LargePrograms(CommandTest):
    def test_long_chains(self) -> None:
        for link, end in [("let x = x\n  ", "in x"), ("x\n  + ", "x")]:
            text = "def f x =\n  " + link * 100_000 + end + "\n"
            self.assertTrue(self.raido("fmt", stdin=text.replace("  ", "")) == text)

    def test_the_text_grows_no_faster_than_the_depth(self) -> None:
        def size(depth: int) -> int:
            return len(self.raido("fmt", stdin="def a = " + "[0,\n" * depth + "0" + "]" * depth))

        self.assertLess(size(8000), 2.1 * size(4000))

    def test_refuses_what_is_nested_too_deeply(self) -> None:
        text = "def a = " + "(" * 20_000 + "0" + ")" * 20_000
        self.assertIn("nesting-too-deep", self.raido("fmt", stdin=text, status=2))
