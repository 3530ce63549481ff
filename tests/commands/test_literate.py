"""`literate`, and what it adds to scripts. ffmpeg and gnuplot must be installed."""

import os
import re
import shutil
import struct
import subprocess
import tempfile
import wave
from pathlib import Path
from xml.etree import ElementTree

from commands.support import RAIDO, CommandTest

ROOT = Path(__file__).parents[2]

# Most tests share one server, compiled from this, and differ only in their directives.
PROGRAM = """
type cell = (i64, u8)
entry add (x: i32) (y: i64) = i64.i32 x + y
entry grid (n: i64) = tabulate_2d 2 n (\\i j -> i32.i64 (10 * i + j))
entry point (x: i32) = {x, rest = (-x, [x])}
entry shift (p: {x: i64, y: f32}) (by: u8) = f32.i64 p.x + p.y + f32.u8 by
entry pick (i: i64) = [5i32, 6][i]
entry watch (x: i32) = #[trace(seen)] x + 1
entry is_empty (xs: []i32) = null xs
entry walk (gain: u8) ((at, light): cell) : ([][]u8, (i64, u8)) =
  ([replicate 4 0 with [at] = light], (at + 1, light + gain))
entry fill (xs: *[]u8) = ([copy xs], xs with [0] = xs[0] + 100)
entry grow (n: i64) = (replicate 1 (replicate n true), n + 1)
entry wave (n: i64) = (iota n, tabulate n (\\i -> f64.sin (f64.i64 i / 5000)))
entry hum (n: i64) = tabulate n (\\i -> f32.sin (f32.i64 i / 9) / 2)
"""
QUICK = {"CFLAGS": "-O0"}
SVG = "{http://www.w3.org/2000/svg}"


class WithServer(CommandTest):
    server: bytes = b""

    def setUp(self) -> None:
        super().setUp()
        self.environment.update(QUICK)
        if not WithServer.server:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "p.fut").write_text(PROGRAM)
                command = [RAIDO, "c", "-w", "--server", "p.fut"]
                subprocess.run(command, cwd=folder, env=self.environment, check=True)
                WithServer.server = Path(folder, "p").read_bytes()
        self.write("p", self.server).chmod(0o755)

    def weave(self, *directives: str, options: tuple[str, ...] = (), status: int = 0) -> str:
        """Returns what is printed. Directives of one line are on the lines 1, 3, 5 and so on."""
        comments = ("-- > " + each.replace("\n", "\n-- ") + "\n" for each in directives)
        self.write("p.fut", "\n".join(comments))
        return self.raido("literate", "--skip-compilation", *options, "p.fut", status=status)

    def document(self) -> str:
        return (self.folder / "p.md").read_text()

    def media(self, *directives: str) -> list[Path]:
        self.weave(*directives)
        return [self.folder / link for link in re.findall(r"!\[\]\((.*?)\)", self.document())]

    def decode(self, path: Path, *options: str) -> bytes:
        return self.run_bytes("ffmpeg", "-v", "error", "-i", str(path), *options, "-")

    def pixels(self, path: Path, layout: str = "gray") -> list[int]:
        return list(self.decode(path, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", layout))

    def assert_failures(self, cases: dict[str, str]) -> None:
        printed = self.weave(*cases, status=1)
        errors = re.findall(r"^p\.fut:(\d+):4: error: (.*)", printed, re.MULTILINE)
        line = 1
        for (directive, message), error in zip(cases.items(), errors, strict=True):
            self.assertEqual(int(error[0]), line)
            self.assertIn(message, error[1])
            self.assertIn(message, self.document())
            line += 2 + directive.count("\n")


class Documents(WithServer):
    def test_layout_as_saved_on_any_system(self) -> None:
        source = (
            "-- # Title\n--\n--Text\n-- > quoted\n\n\n"
            "def twice (x: i32) =\n  -- Stays.\n  2 * x\ndef same 't (x: t) = x\n\n"
            "-- ==\n-- tags { fast }\n\n"
            "-- > let same = 2 in\n--   twice same\n-- > :covert twice 4\n\n"
            "-- >>> twice 1"
        )
        expected = (
            "# Title\n\nText\n> quoted\n\n"
            "```futhark\ndef twice (x: i32) =\n  -- Stays.\n  2 * x\n"
            "def same 't (x: t) = x\n```\n\n"
            "```futhark\n-- ==\n-- tags { fast }\n```\n\n\n"
            "```\n> let same = 2 in\n  twice same\n```\n\n```\n4i32\n```\n\n\n"
            "```\n8i32\n```\n\n\n"
            ">>> twice 1\n"
        )
        self.write("p.fut", source)
        self.assertEqual(self.raido("literate", "p.fut"), "")
        self.assertEqual((self.folder / "p.md").read_bytes(), expected.encode())
        self.assertFalse((self.folder / "p-img").exists())
        self.write("p.fut", "\ufeff" + source.replace("\n", "\r\n"))
        self.raido("literate", "--skip-compilation", "--output=saved.md", "p.fut")
        self.assertEqual((self.folder / "saved.md").read_bytes(), expected.encode())

    def test_values(self) -> None:
        self.weave("grid 2", "point 1", ':brief "```;"')
        self.assertIn("```\n[[0i32, 1i32],\n[10i32, 11i32]]\n```", self.document())
        self.assertIn("{rest=(-1i32, [1i32]), x=1i32}", self.document())
        self.assertIn('````\n> "```;"\n````', self.document())

    def test_brief_hides_parameters(self) -> None:
        self.weave(":img grid 1;\nfile: a.png", ":brief :img grid 2;\nfile: b.png")
        self.assertIn("```\n> :img grid 1;\nfile: a.png\n```\n\n![](p-img/a.png)", self.document())
        self.assertIn("```\n> :img grid 2\n```\n\n![](p-img/b.png)", self.document())

    def test_traces_need_verbose(self) -> None:
        self.assertEqual(self.weave("watch 3"), "")
        self.assertRegex(self.weave("watch 3", options=("-v",)), r"seen: .*\np.fut:1:4: > watch 3")

    def test_paths_and_the_output_option(self) -> None:
        self.write("in/my p", self.server).chmod(0o755)
        self.write("in/data", "[[true]]")
        self.write("in/my p.fut", '-- > :img $loaddata "data";\n-- file: é(1).png\n')
        (self.folder / "out").mkdir()
        self.raido("literate", "--skip-compilation", "--output=out/a b.text", "in/my p.fut")
        self.assertIn("(a%20b-img/%C3%A9%281%29.png)", (self.folder / "out/a b.text").read_text())
        self.assertEqual(self.pixels(self.folder / "out/a b-img/é(1).png"), [255])
        refused = {"in/my p.fut": "replace", "imported.fut": "replace", "no/p.md": "not exist"}
        for output, message in refused.items():
            self.assertIn(message, self.raido("literate", "-o", output, "in/my p.fut", status=2))

    def test_options_reach_the_compiler_and_the_program(self) -> None:
        self.write("compiler", '#!/bin/sh\necho "$@" > given\n').chmod(0o755)
        self.write("p.fut", "-- > add 1 2\n")
        options = ["--futhark=./compiler", "--backend=multicore", "--pass-compiler-option=--safe"]
        self.raido("literate", *options, "p.fut")
        given = (self.folder / "given").read_text()
        self.assertEqual(given, "multicore --server p.fut -o ./p --safe --entry-point=add\n")
        self.assertIn("--odd", self.weave("add 2 2", options=("--pass-option=--odd",), status=2))
        self.assertIn("3i64", self.document())

    def test_failing_directives(self) -> None:
        self.assert_failures(
            {
                "pick 2": "out of bounds",
                "absent 1": "absent",
                "add 1f32 2": "should have the type i32, but has f32",
                "add 1": "an argument of type i64 is missing for `add`",
                "(pick 0) 1": "is no function",
                "(grid 2)[2]": "the index 2 is out of bounds for [2][2]i32",
                "(grid 2)[0, 0, 0]": "too many indices",
                "[grid 1, grid 2]": "both [2][1]i32 and [2][2]i32",
                "$loadimg 1": "needs a string",
                '$loadimg "p.fut"': "cannot read p.fut as a PNG",
                ":img [1, 2]": "but this is [2]i32",
                ":img grid 0": "but this is [2][0]i32",
                ":img point 1": "a picture is an array",
                ":audio [true]": "but this is [1]bool",
                ":audio empty([0]f32)": "one or more numbers",
                ":plot2d ([1], [1, 2])": "the lengths 1 and 2",
                ":plot2d {a = [1]}": "but this is {a: []i32}",
                ":video (grow, 1, 2)": "the first frame is [1][1]bool, but a later one is [1][2]",
                ":video (grow, 1, 0)": "at least one frame",
                ":video (pick, 1, 2)": "should give a picture and the next state",
                ":video grid 2": "but this is [][]i32",
                ":audio [1];\ncodec: nonesuch": "ffmpeg failed",
                ":gnuplot {a' = [1]}; plot x": "cannot name a variable",
                ":gnuplot {}; print 1": "must plot",
            }
        )
        self.assertEqual(self.document().count("**FAILED**\n```\n"), 24)
        self.assertIn("`add` takes `i32`, `i64`, but is given `f32`, `i64`", self.document())

    def test_malformed_directives_write_nothing(self) -> None:
        for directive, line, message in [
            (":picture 1", 1, "no directive `:picture`"),
            (":img", 1, "expression is missing"),
            ("add (1", 1, "in the script"),
            ("1 + $loadbytes 2", 1, "$loadbytes 2`; put that in a function"),
            ("1 def x = 2", 1, "cannot have `def x = 2`"),
            ("add 1 2;\nfile: a", 2, "has no parameters"),
            (":img grid\n1;\nfps: 2", 3, "the names for :img are file"),
            (":img grid 1;\nfile: ../a.png", 2, "without folders or spaces"),
            (":video 1;\nfps: 2\nformat: avi", 3, "no format `avi`"),
            (":video 1;\nfps: 0", 2, "at least 1"),
            (":video 1;\nrepeat: yes", 2, "true or false"),
            (":audio 1;\ncodec: a/b", 2, "not a codec"),
            (":plot2d 1; size=3", 1, "should be a pair"),
            (":plot2d 1; file: a.png", 1, "must end in .svg"),
            (":gnuplot {}", 1, "and then a script"),
            (":img 1; file: a\n> :img 2; file: a", 2, "two directives write the file a"),
        ]:
            printed = self.weave(directive, status=2)
            self.assertRegex(printed, rf"\Ap\.fut:{line}:4: error: .*{re.escape(message)}")
        self.assertFalse((self.folder / "p.md").exists())

    def test_a_polymorphic_function_is_traced_to_its_directive(self) -> None:
        self.write("p.fut", "def same x = x\n\n-- > same 1\n")
        self.assertRegex(self.raido("literate", "p.fut", status=2), r"(?s)polymorphic.*p.fut:3:4")

    def test_failures_keep_earlier_files(self) -> None:
        def files() -> dict[Path, bytes]:
            paths = [self.folder / "p.md", *self.folder.glob("p-img/*")]
            return {path: path.read_bytes() for path in paths}

        [hashed, _] = self.media(":img grid 1", ":img grid 2;\nfile: a.png")
        before = files()
        broken = (":img grid 3;\nfile: a.png", ":img grid 4", "pick 9", "add 1 1")
        self.weave(*broken, options=("--stop-on-error",), status=1)
        self.assertEqual(files(), before)
        self.weave(*broken, status=1)
        self.assertIn("2i64", self.document())
        self.assertEqual(hashed.read_bytes(), before[hashed])
        self.assertEqual(list(self.folder.glob(".raido*")), [])

    def test_a_crash_fails_one_directive(self) -> None:
        (self.folder / "p").rename(self.folder / "server")
        crash_once = "[ -e crashed ] && exec ./server\ntouch crashed; echo '%%% OK'; exit 9"
        self.write("p", f"#!/bin/sh\n{crash_once}\n").chmod(0o755)
        self.assertRegex(self.weave("add 1 1", "add 2 2", status=1), "p.fut:1:4: .*status 9")
        self.assertIn("4i64", self.document())

    def test_only_generated_files_are_deleted(self) -> None:
        kept, _, edited, named = self.media(
            ":img grid 1", ":img grid 2", ":img grid 3", ":img grid 4;\nfile: a.png"
        )
        edited.write_bytes(b"retouched")
        own = self.write("p-img/photo.png", kept.read_bytes())
        self.assertEqual(self.media(":img grid 1"), [kept])
        self.assertEqual(set(self.folder.glob("p-img/*")), {kept, edited, named, own})

    def test_only_some_media_need_other_programs(self) -> None:
        self.environment["PATH"] = str(self.folder / "nothing")
        picture, _, sound = self.media(":img grid 2", ":plot2d wave 3", ":audio hum 3")
        self.weave(f'$loadimg "{picture}"', f'$loadaudio "{sound}"')
        self.assert_failures(
            {
                ":video [grid 2]": "needs ffmpeg to be installed",
                ":audio hum 3; codec: ogg": "needs ffmpeg to be installed",
                '$loadaudio "p.fut"': "needs ffmpeg to be installed",
                ":gnuplot {}; plot x": "needs gnuplot to be installed",
            }
        )


class Media(WithServer):
    def test_pictures(self) -> None:
        colour, signed, *greys = self.media(
            ":img [[0x00102030u32], [0xff405060u32]]",
            ":img [[-2]]",
            ":img [[-1, 0.2, 2, f32.nan]]",
            ":img [[0.2, 1.0]]",
            ":img [[7u8, 200]]",
            ":img [[true, false]]",
        )
        self.assertEqual(struct.unpack(">II", colour.read_bytes()[16:24]), (1, 2))
        self.assertEqual(self.pixels(colour, "rgba"), [16, 32, 48, 255, 64, 80, 96, 255])
        self.assertEqual(self.pixels(signed, "rgb24"), [255, 255, 254])
        expected = [[0, 51, 255, 0], [51, 255], [7, 200], [255, 0]]
        self.assertEqual([self.pixels(grey) for grey in greys], expected)

    def test_picture_formats_are_written_and_read(self) -> None:
        starts = {"a.JPG": b"\xff\xd8", "a.bmp": b"BM", "a.tga": b"\0\0", "a.odd": b"\x89PNG"}
        paths = self.media(*(f":img [[0x808080u32]];\nfile: {name}" for name in starts))
        for path, start in zip(paths, starts.values(), strict=True):
            self.assertTrue(path.read_bytes().startswith(start))
            loaded = self.raido("script", "p", f'$loadimg "{path}"')
            self.assertEqual(loaded, f"[[{0xFF808080}u32]]\n")

    def test_loaded_pictures_keep_alpha(self) -> None:
        raw = ["-f", "rawvideo", "-pixel_format", "rgba", "-video_size", "2x1", "-i", "-"]
        self.run_bytes("ffmpeg", *raw, "a.png", stdin=bytes(range(1, 9)))
        loaded = self.raido("script", "p", '$loadimg "a.png"')
        self.assertEqual(loaded, f"[[{0x04010203}u32, {0x08050607}u32]]\n")

    def test_videos(self) -> None:
        steps, consumed, array, webm, mp4 = self.media(
            ":video (walk 50, (0, 100), 3);\nformat: gif",
            ":video (fill, [0, 255], 3);\nfile: a.gif\nrepeat: false",
            ":video [[[0xff0000]], [[0x0000ff]]];\nformat: gif\nfps: 2",
            ":video (walk 0, (0, 255), 4);\nfps: 2\nloop: true\nautoplay: true",
            ":video [grid 3];\nformat: mp4\nrepeat: false",
        )
        self.assertEqual(self.pixels(steps), [100, 0, 0, 0, 0, 150, 0, 0, 0, 0, 200, 0])
        self.assertEqual(self.pixels(consumed), [0, 255, 100, 255, 200, 255])
        self.assertEqual(self.pixels(array, "rgb24"), [255, 0, 0, 0, 0, 255])
        self.assertIn("Duration: 00:00:01.00", self.program("ffprobe", str(array)))
        self.assertIn(b"NETSCAPE", steps.read_bytes())
        self.assertNotIn(b"NETSCAPE", consumed.read_bytes())
        self.assertRegex(self.program("ffprobe", str(webm)), r"(?s)webm.*Duration: 00:00:02.00")
        self.assertIn('.webm){loop="true" autoplay="true"}\n', self.document())
        self.assertTrue(self.document().endswith(".mp4)\n"))
        self.assertEqual(len(self.pixels(mp4)), 2 * 4)

    def test_encoded_media_are_the_same_each_time(self) -> None:
        directives = (":video (walk 0, (0, 9), 2)", ":audio hum 500; codec: ogg")
        self.assertEqual(self.media(*directives), self.media(*directives))

    def test_sounds(self) -> None:
        cases = {
            "[[0.5, -3], [1.0, f64.nan]];\nsampling_frequency:8000": (
                2,
                8000,
                16384,
                32767,
                -32768,
                0,
            ),
            "[0u8, 128, 192]": (1, 44100, -32768, 0, 16384),
            "[-64i8]": (1, 44100, -16384),
            "[32769u16]": (1, 44100, 1),
            "[65536]": (1, 44100, 1),
        }
        paths = self.media(*(f":audio {case}" for case in cases))
        for path, expected in zip(paths, cases.values(), strict=True):
            with wave.open(str(path)) as sound:
                samples = memoryview(sound.readframes(9)).cast("h")
                self.assertEqual((sound.getnchannels(), sound.getframerate(), *samples), expected)

    def test_loading_sounds(self) -> None:
        [flac] = self.media(":audio [[0.5, 0.25], [-1.0, 0.0]];\ncodec: flac")
        self.assertTrue(flac.read_bytes().startswith(b"fLaC"))
        names = [f"{codec}.wav" for codec in ("u8", "s16le", "s24le", "s32le", "f32le", "f64le")]
        outputs = (word for name in names for word in ("-c:a", f"pcm_{name[:-4]}", name))
        self.program("ffmpeg", "-i", str(flac), *outputs)
        shutil.copy(flac, self.folder / "-a:b.flac")
        for name in [*names, "-a:b.flac"]:
            loaded = self.raido("script", "p", f'$loadaudio "{name}"')
            self.assertEqual(loaded, "[[0.5f64, 0.25f64], [-1.0f64, 0.0f64]]\n", name)
        self.write("cut.wav", (self.folder / "s16le.wav").read_bytes()[:-3])
        self.assertIn("cut short", self.raido("script", "p", '$loadaudio "cut.wav"', status=2))

    def test_plots_put_points_at_their_labels(self) -> None:
        [path] = self.media(":plot2d ([0u8, 10], [-2.0, 2.0]);\nsize: (300, 200)")
        chart = ElementTree.parse(path).getroot()
        self.assertEqual((chart.get("width"), chart.get("height")), ("300", "200"))
        [line] = chart.findall(SVG + "path")
        left, bottom, right, top = re.findall(r"\d+\.\d", line.attrib["d"])
        texts = {(each.get("text-anchor"), each.text): each for each in chart.iter(SVG + "text")}
        self.assertEqual([texts["middle", x].get("x") for x in ("0", "10")], [left, right])
        for label, height in [("-2", bottom), ("2", top)]:
            self.assertAlmostEqual(float(texts["end", label].attrib["y"]), float(height), delta=5)
        self.assertLess(float(top), float(bottom))

    def test_plots_of_awkward_data(self) -> None:
        named, large, *others = self.media(
            ":plot2d {gap = ([1, 2, 3], [1, f32.nan, 2]), b = wave 2}; size=(200,300)",
            ":plot2d wave 100000",
            ":plot2d wave 0",
            ":plot2d wave 1; size: (1, 1)",
            ":plot2d ([-1.7e308, 1.7e308], [1.0, 1.0000000000000002])",
        )
        chart = ElementTree.parse(named).getroot()
        self.assertEqual(chart.get("width"), "300")
        self.assertEqual([each.text for each in chart.iter(SVG + "text")][:2], ["b", "gap"])
        self.assertEqual(re.findall("[ML]", chart.findall(SVG + "path")[-1].attrib["d"]), ["M"] * 2)
        self.assertLess(large.stat().st_size, 50_000)
        for path in others:
            ElementTree.parse(path)
            self.assertNotRegex(path.read_text(), "nan|inf")

    def test_gnuplot(self) -> None:
        (self.folder / "it's `here`").mkdir()
        self.environment["TMPDIR"] = str(self.folder / "it's `here`")
        png, svg = self.media(
            ":gnuplot {a = ([1, 2], [0.5, 4.0], [7u8, 9]), b = wave 3};\n"
            "set term png size 200,100\nplot a using 1:3, b\n"
            "stats a using 2:3 nooutput\nset print 'sums'\nprint STATS_sum_x, STATS_sum_y",
            ":gnuplot {}; set term svg\nplot x",
        )
        self.assertEqual(struct.unpack(">II", png.read_bytes()[16:24]), (200, 100))
        self.assertEqual((self.folder / "sums").read_text(), "4.5 16.0\n")
        self.assertEqual(svg.suffix, ".svg")
        self.weave(":gnuplot {};\nset grid\nplto x", status=1)
        self.assertIn('"script" line 2: invalid command', self.document())


class Scripts(WithServer):
    def test_expressions(self) -> None:
        for expression, expected in [
            ("add (1, 2)", "3i64"),
            ("let f = add 1 in (f 2, f 3)", "(3i64, 4i64)"),
            ("shift {y = 0.5, x = 1} 2", "3.5f32"),
            ("(shift (1, 2)) 3", "6.0f32"),
            ("[[-1, 2], [3, 0.5f32]]", "[[-1.0f32, 2.0f32], [3.0f32, 0.5f32]]"),
            ("[add 1 1, 5]", "[2i64, 5i64]"),
            ("let rows = grid 2 in (rows[1], rows[1, 0])", "([10i32, 11i32], 10i32)"),
            ("(is_empty([1]), is_empty empty([0]i32))", "(false, true)"),
            ('-- It costs $1, or 2".\n$loadbytes "empty"', "empty([0]u8)"),
            ("let _x = -f32.inf in _x", "-f32.inf"),
        ]:
            self.write("empty", "")
            self.assertEqual(self.raido("script", "--", "p", expression), expected + "\n")

    def test_verbose_shows_traces(self) -> None:
        self.assertRegex(self.raido("script", "-v", "p", "watch 1"), r"\A2i32\nseen: ")

    def test_definitions_become_entry_points(self) -> None:
        self.write("q.fut", "def half (x: f32) = x / 2")
        self.assertEqual(self.raido("script", "q.fut", "half 3"), "1.5f32\n")


class Examples(WithServer):
    def test_newton_is_current(self) -> None:
        """Rounding differs among processors, so a few pixels and points may too."""
        committed = ROOT / "examples"
        shutil.copy(committed / "newton.fut", self.folder)
        self.raido("literate", "newton.fut")
        made = (self.folder / "newton.md").read_text()
        self.assertEqual(made, (committed / "newton.md").read_text())
        folders = [self.folder / "newton-img", committed / "newton-img"]
        self.assertCountEqual(*map(os.listdir, folders))
        new, old = (self.pixels(folder / "basins.png", "rgb24") for folder in folders)
        self.assertLess(sum(abs(a - b) > 1 for a, b in zip(new, old, strict=True)), len(old) / 500)
        charts = (re.split(r"(\d+\.\d)", (each / "arrived.svg").read_text()) for each in folders)
        for position, (a, b) in enumerate(zip(*charts, strict=True)):
            self.assertTrue(abs(float(a) - float(b)) < 1 if position % 2 else a == b, (a, b))

    def test_the_manual(self) -> None:
        page = (ROOT / "docs" / "literate.md").read_text()
        self.write("ramp.fut", re.findall(r"```futhark\n(.*?)```", page, re.DOTALL)[0])
        self.raido("literate", "ramp.fut")
        self.assertEqual(len(list(self.folder.glob("ramp-img/*.png"))), 1)
        [(expression, expected)] = re.findall(r"\$ raido script ramp.fut '(.*)'\n(.*\n)", page)
        self.assertEqual(self.raido("script", "ramp", expression), expected)
