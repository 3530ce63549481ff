"""Runs the examples of docs/cpp.md, kernels.md and python.md, outside the checkout."""

import os
import shutil
import sys
import unittest

from support import ROOT, examples, run, scratch_folder

# Without the CUDA simulator, so that `best_device` chooses as it would for a user.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}


class Manual(unittest.TestCase):
    def test_python(self):
        folder = scratch_folder(self)
        shutil.copy(ROOT / "benchmarks/kmeans.fut", folder)
        scripts = examples("python.md", "python")
        self.assertEqual(len(scripts), 5)
        for script in scripts:
            (folder / "example.py").write_text(script)
            run(sys.executable, "example.py", cwd=folder, env=ENVIRONMENT)

    def test_cpp_against_the_installed_package(self):
        folder = scratch_folder(self)
        run("cmake", "--install", os.environ["RAIDO_BUILD"], "--prefix", folder / "staged")
        (folder / "staged").rename(folder / "moved")
        [project] = examples("cpp.md", "cmake")
        programs = [*examples("cpp.md", "cpp"), *examples("kernels.md", "cpp")]
        names = ["example", "second", "third", "fourth", "fifth", "kernel"]
        for name, program in zip(names, programs, strict=True):
            (folder / f"{name}.cpp").write_text(program)
        for name in names[1:]:
            project += f"add_executable({name} {name}.cpp)\n"
            project += f"target_link_libraries({name} raido::raido)\n"
        (folder / "CMakeLists.txt").write_text(project)
        (folder / "shapes.fut").write_text(*examples("cpp.md", "futhark"))
        # Unoptimised, the examples compile sooner.
        options = [f"-DCMAKE_PREFIX_PATH={folder}/moved", "-DCMAKE_BUILD_TYPE=None"]
        run("cmake", "-B", "build", "-GNinja", *options, cwd=folder)
        run("cmake", "--build", folder / "build")
        for name in names:
            run(folder / "build" / name, cwd=folder, env=ENVIRONMENT)
