"""The installed product, away from the checkout."""

import re
import shutil
import unittest
from pathlib import Path

from commands.support import BUILD, CommandTest

PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(client C)
find_package(raido REQUIRED)
raido_add_library(one "one plus.fut" PREFIX one BACKEND c)
raido_add_library(two two.fut PREFIX two PORTABLE)
add_executable(client client.c)
target_link_libraries(client one two)
"""
CLIENT = """
#include "one.h"
#include "two.h"
int main(void) {
  int32_t first, second;
  one_entry_main(one_context_new(one_context_config_new()), &first, 10);
  two_entry_main(two_context_new(two_context_config_new()), &second, 10);
  printf("%d %d", first, second);
}
"""


class Installing(CommandTest):
    def install(self, *options: str) -> None:
        self.program("cmake", "--install", str(BUILD), "--prefix", "first", *options)

    def test_the_files_work_after_a_move(self) -> None:
        self.install()
        self.assertFalse((self.folder / "first/bin/futhark").exists())
        self.install("--component", "futhark-link")
        (self.folder / "first").rename(self.folder / "moved")
        for path in ("bin/raido", "bin/futhark", "libexec/raido/futhark"):
            self.assertEqual(self.program(f"moved/{path}", "eval", "f32.sum [1, 2]"), "3.0\n")
        manual = (self.folder / "moved/share/man/man1/raido.1").read_text()
        self.assertIn(".TP\n.B \\-\\-library\nWrite a C library", manual)
        script = """source moved/share/bash-completion/completions/raido
            COMP_WORDS=(raido "$@") COMP_CWORD=$#
            _raido moved/bin/raido; echo "${COMPREPLY[@]}" """
        self.assertEqual(self.program("bash", "-c", script, "-", "mul"), "multicore\n")
        self.assertEqual(self.program("bash", "-c", script, "-", "c", "--lib"), "--library\n")

    def test_a_cmake_project_links_two_programs_and_follows_imports(self) -> None:
        self.install()
        self.write("CMakeLists.txt", PROJECT)
        self.write("client.c", CLIENT)
        self.write("one plus.fut", 'import "the step"\ndef main (x: i32) = x + step')
        self.write("two.fut", "def main (x: i32) = 2 * x")
        self.program("cmake", "-G", "Ninja", "-B", "out", f"-Draido_ROOT={self.folder}/first")
        for step in (1, 5):
            self.write("the step.fut", f"def step = {step}i32")
            self.program("cmake", "--build", "out")
            self.assertEqual(self.program("out/client"), f"{10 + step} 20")

    def test_the_manuals_cmake_projects_are_optimised(self) -> None:
        self.install()
        for page, source in (("cpp", "example.cpp"), ("library", "client.c")):
            manual = (Path(__file__).parents[2] / "docs" / f"{page}.md").read_text()
            (project,) = re.findall(r"^```cmake\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
            self.write(f"{page}/CMakeLists.txt", project)
            self.write(f"{page}/{source}", "")
            out = f"{page}/out"
            self.program("cmake", "-GNinja", page, "-B", out, f"-Draido_ROOT={self.folder}/first")
            commands = self.program("ninja", "-C", out, "-t", "commands")
            self.assertRegex(commands, f" -O3 .* -c .*{source}")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and shutil.which("file"), "needs Debian")
    def test_the_debian_package(self) -> None:
        self.program("cpack", "--config", str(BUILD / "CPackConfig.cmake"))
        (package,) = self.folder.glob("*.deb")
        depends = self.program("dpkg-deb", "--field", str(package), "Depends")
        for library in ("libedit", "libcmark-gfm0", "libcmark-gfm-extensions", "libstb"):
            self.assertIn(library, depends)
        self.program("dpkg-deb", "--extract", str(package), "root")
        self.assertIn("Futhark 0.27.1", self.program("root/usr/libexec/raido/futhark", "--version"))
