"""The example page, in a headless Chromium."""

import io
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import futhark_data
import numpy
from commands.support import CommandTest
from playwright.sync_api import Page, expect, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PIXELS = """() => {
  const { data } = document.querySelector("canvas").getContext("2d").getImageData(0, 0, 720, 405);
  return new Uint32Array(data.buffer).join(" ");
}"""


class ExamplePage(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(EXAMPLES / "browser", self.folder / "browser")
        shutil.copy(EXAMPLES / "spheres.fut", self.folder)
        self.raido("wasm-multicore", "--library", "browser/tracer.fut")
        self.raido("multicore", "browser/tracer.fut", "-o", "native")
        server = subprocess.Popen(
            [sys.executable, self.folder / "browser" / "serve.py", "0"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.enterContext(server)
        self.addCleanup(server.kill)
        assert server.stdout is not None
        self.address = server.stdout.readline().strip()
        chromium = self.enterContext(sync_playwright()).chromium
        self.browser = chromium.launch(executable_path=shutil.which("chromium"))

    def assert_shows(self, page: Page, camera: str) -> None:
        """Rounding differs from that of native code, which moves a few edges."""
        expect(page.locator("output")).to_contain_text(
            "Rays per pixel: 9. Threads: 3.", timeout=120_000
        )
        shown = numpy.array(page.evaluate(PIXELS).split(), numpy.uint32)
        printed = self.run_bytes("./native", "-e", "frame", "-b", stdin=f"720 405 3 {camera}")
        expected: Any = next(futhark_data.load(io.BytesIO(printed)))
        errors = abs(shown.view(numpy.uint8).astype(int) - expected.ravel().view(numpy.uint8))
        self.assertGreater(len(numpy.unique(shown)), 1000)
        self.assertGreater((errors <= 2).mean(), 0.99)

    def test_it_draws_on_threads_and_follows_the_pointer(self) -> None:
        page = self.browser.new_page()
        errors: list[Exception] = []
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script("Object.defineProperty(navigator, 'hardwareConcurrency', {value: 3})")
        page.goto(self.address)
        self.assert_shows(page, "0.35 0.2 7")
        self.assertEqual(len(page.workers), 2)

        page.locator("canvas").hover(position={"x": 100, "y": 100})
        page.mouse.down()
        page.locator("output").evaluate("(output) => (output.value = '')")
        page.locator("canvas").hover(position={"x": 300, "y": 140})
        self.assert_shows(page, "1.35 0.4 7")
        self.assertEqual(errors, [])

    def test_a_page_without_the_headers_is_told_of_them(self) -> None:
        page = self.browser.new_page()
        page.route("**/", lambda route: route.fulfill(path=EXAMPLES / "browser" / "index.html"))
        page.goto(self.address)
        expect(page.locator("output")).to_contain_text("Cross-Origin-Opener-Policy", timeout=60_000)
