"""`raido doc`, and the reference that it makes of the prelude and the standard library."""

import json
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from commands.support import CommandTest

REFERENCE = Path(__file__).parents[2] / "docs" / "reference"

SHAPES = """-- | Shapes, as in `area`@term and `vector`@type@"util/vector".

import "util/vector"

-- | A *round* shape.
type disc = {centre: vector, radius: f32}

-- | Uses `f32.pi`@term.
--
-- >>> area {centre = (0, 0), radius = 0}
-- 0.0
def area (d: disc) : f32 = f32.pi * d.radius ** 2

def (+^) a b = (a, b)

local def secret = 1

module type scaled = {
  -- | The factor.
  val factor : f32
}

local module make (P: scaled) = {
  -- | Multiplies by the factor.
  def scale (x: f32) = x * P.factor
}

module double = make {def factor = 2f32}
module triple = make {def factor = 3f32}
module unit : scaled = {def factor = 1f32}
"""


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.text = ""
        self.tags: set[str] = set()
        self.anchors: list[str] = []
        self.addresses: list[str] = []
        self.feed(path.read_text())

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.anchors += [value or "" for name, value in attributes if name == "id"]
        self.addresses += [value or "" for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data: str) -> None:
        self.text += data


def searchable(site: Path) -> dict[str, str]:
    """The address that the search gives for each name."""
    rows = [json.loads(row[:-1]) for row in (site / "names.js").read_text().split("\n")[1:-2]]
    return {name: address for address, _, _, names in rows for name in names}


def files_in(site: Path) -> dict[Path, bytes]:
    return {each.relative_to(site): each.read_bytes() for each in site.rglob("*") if each.is_file()}


class Documenting(CommandTest):
    def assert_no_link_is_broken(self, site: Path) -> None:
        pages = {path.resolve(): Page(path) for path in site.rglob("*.html")}
        links = [(path, each) for path, page in pages.items() for each in page.addresses]
        links += [(site / "index.html", each) for each in searchable(site).values()]
        self.assertGreater(len(links), 100)
        for path, link in links:
            address = urlsplit(link)
            if address.scheme == "data":
                continue
            self.assertEqual(address.scheme, "", link)
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            self.assertTrue(target.is_file(), f"{link} in {path}")
            if address.fragment:
                self.assertEqual(pages[target].anchors.count(unquote(address.fragment)), 1, link)

    def test_a_package(self) -> None:
        self.write("src/shapes.fut", SHAPES)
        self.write("src/util/vector.fut", 'import "../../far #1?"\ntype vector = (real, real)\n')
        self.write("far #1?.fut", "type real = f32\n")
        self.write("src/tests.fut", "-- | ignore\ndef check = true\n")
        self.assertEqual(self.raido("doc", "src", "-o", "out"), "")
        site = self.folder / "out"
        self.assert_no_link_is_broken(site)
        page = Page(site / "doc" / "shapes.html")
        for shown in [
            "Shapes, as in area and vector.",
            "def area (d: disc) : f32\n",
            ">>> area",
            "val (+^) '^a '^b : (a: a) -> (b: b) -> (a, b)",
            "val scale : (x: f32) -> f32\nMultiplies by the factor.",
            "Has the members of double",
        ]:
            self.assertIn(shown, page.text)
        self.assertNotIn("secret", page.text)
        self.assertIn("em", page.tags)
        self.assertIn("../doc/util/vector.html#type-vector", page.addresses)
        self.assertIn("../prelude/math.html#real.pi", page.addresses)
        self.assertFalse((site / "doc" / "tests.html").exists())
        self.assertEqual(searchable(site)["unit.factor"], "doc/shapes.html#scaled.factor")
        self.assertEqual(searchable(site)["triple.scale"], "doc/shapes.html#double.scale")

    def test_text_from_comments_stays_text(self) -> None:
        self.write(
            "src/<b>.fut",
            "-- | <script>alert(1)</script>\n--\n"
            "-- An <img src=x onerror=alert(2)>, ![a picture](picture.png) and\n"
            "-- [a link](javascript:alert(3)).\n"
            "def (<&>) (a: i32) -- </pre><b>\n  (b: i32) : bool = a < b\n",
        )
        self.raido("doc", "src", "-o", "out")
        path = self.folder / "out" / "doc" / "<b>.html"
        page = Page(path)
        for shown in ["<script>alert(1)</script>", "<img src=x", "a picture", "(<&>)", "</pre><b>"]:
            self.assertIn(shown, page.text)
        self.assertEqual(page.tags & {"img", "b"}, set())
        self.assertEqual(path.read_text().count("<script"), 2)
        self.assertNotIn("javascript:", path.read_text())

    def test_links_do_not_nest_and_mentions_are_whole_words(self) -> None:
        self.write("p/a.fut", "-- | [`f`@term ![i](j)](k) `f`@terms\ndef f = 1\n")
        self.raido("doc", "-o", "out", "p")
        page = (self.folder / "out/doc/a.html").read_text()
        self.assertIn('<a href="k"><code>f</code> <em>i</em></a> <code>f</code>@terms', page)

    def test_faults(self) -> None:
        self.write("typo/a.fut", "-- | See `nothing`@term.\ndef a = 1\n")
        self.assertIn("[unknown-mention]", self.raido("doc", "typo", "-o", "out"))
        self.write("wrong/a.fut", "def a = b\n")
        self.assertIn("[unknown-name]", self.raido("doc", "wrong", "-o", "none", status=2))
        self.assertFalse((self.folder / "none").exists())
        self.assertIn("-o", self.raido("doc", "typo", status=2))

    def test_the_reference_is_current(self) -> None:
        self.assertEqual(self.raido("doc", "--library", "-o", "out"), "")
        self.assertTrue(
            files_in(self.folder / "out") == files_in(REFERENCE), "run `make reference`"
        )
        self.assert_no_link_is_broken(REFERENCE)
