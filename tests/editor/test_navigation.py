"""Definitions, references, renaming and symbols."""

from pathlib import Path

import pytest
from conftest import Buffer, edited
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

MONOID = """module type monoid = {
  type t
  val zero : t
}

module sum : monoid with t = i32 = {
  type t = i32
  def zero = 0i32
}
"""


def lines_of(locations):
    return sorted((Path(each.uri).name, each.range.start.line) for each in locations)


async def test_definitions_in_other_files(editor):
    editor.save("monoid.fut", MONOID)
    buffer = await editor.open('import "monoid"\ndef z = sum.ze§ro\n')
    definition = await buffer.ask_at_cursor("definition", types.DefinitionParams)
    assert lines_of(definition) == [("monoid.fut", 2)]
    behind = await buffer.ask_at_cursor("implementation", types.ImplementationParams)
    assert lines_of(behind) == [("monoid.fut", 7)]
    await buffer.set('import "mon§oid"\n')
    definition = await buffer.ask_at_cursor("definition", types.DefinitionParams)
    assert lines_of(definition) == [("monoid.fut", 0)]


@pytest.mark.parametrize("name", ["transpose", "stats"])
async def test_definitions_in_built_in_files_can_be_opened(editor, name):
    use = "transpose [[1]]" if name == "transpose" else "stats.f32.mean [1]"
    buffer = await editor.open(f'import "/raido/stats"\ndef t = §{use}\n')
    [place] = await buffer.ask_at_cursor("definition", types.DefinitionParams)
    path = Path(to_fs_path(place.uri))
    there = Buffer(editor, path)
    await there.set(path.read_text())
    there.cursor = place.range.start
    assert (there.at(place.range), there.codes) == (name, [])
    assert name in await there.hover()


async def test_references_reach_files_that_are_not_open(editor):
    editor.save("deep/user.fut", 'import "../main"\n\ndef b = a + a\n')
    editor.save("stranger.fut", "def a = 2\ndef b = a\n")
    buffer = await editor.open("def a§ = 1\ndef f (a: i32) = a\ndef g = a\n")
    context = types.ReferenceContext(include_declaration=False)
    found = await buffer.ask_at_cursor("references", types.ReferenceParams, context=context)
    assert lines_of(found) == [("main.fut", 2), ("user.fut", 2), ("user.fut", 2)]
    marks = await buffer.ask_at_cursor("documentHighlight", types.DocumentHighlightParams)
    assert [each.range.start.line for each in marks] == [0, 2]


@pytest.mark.parametrize(
    ("marked", "new", "renamed"),
    [
        ("def f (a§: i32) = let a = a in a", "b", "def f (b: i32) = let a = b in a"),
        ("def f (x§: i32) = {x, y = x}", "z", "def f (z: i32) = {x = z, y = z}"),
        ("def f {w: i8, x: i32} = (w, x§)", "z", "def f {w: i8, x = z: i32} = (w, z)"),
        ("def f (a: *[]i8) = let a[0] = 1 in a§", "b", "def f (b: *[]i8) = let b[0] = 1 in b"),
        ("def f (a§: i8) = loop a for _ < 2 do a", "b", "def f (b: i8) = loop b for _ < 2 do b"),
        ("def f [n§] 't (a: [n]t) = n", "m", "def f [m] 't (a: [m]t) = m"),
        ("type t§ = i8\ndef t (t: t) = t", "u", "type u = i8\ndef t (t: u) = t"),
        ("def (+^) a _ = a\ndef b = 1 +§^ 2", "+%", "def (+%) a _ = a\ndef b = 1 +% 2"),
        (
            "entry g§ = 1\n#[prop(gen(g))]\nentry p (g: i8) = let gen = id in gen(g) == 0",
            "h",
            "entry h = 1\n#[prop(gen(h))]\nentry p (g: i8) = let gen = id in gen(g) == 0",
        ),
        ("def g§ a _ = a\ndef b = 1 `g` 2", "h", "def h a _ = a\ndef b = 1 `h` 2"),
        (
            MONOID + "def z = sum.ze§ro",
            "unit",
            (MONOID + "def z = sum.zero").replace("zero", "unit"),
        ),
        (
            MONOID.replace("with t", "with t§"),
            "u",
            MONOID.replace(" t\n", " u\n").replace(" t =", " u ="),
        ),
    ],
)
async def test_rename(editor, marked, new, renamed):
    buffer = await editor.open(marked)
    assert buffer.after(await buffer.rename(new)) == renamed


async def test_rename_follows_a_spec_into_every_module_that_matches_it(editor):
    editor.save("monoid.fut", MONOID)
    plain = editor.save("plain.fut", "module p = {type t = i8 def zero = 0i8}\n")
    editor.save("joins.fut", 'import "monoid"\nimport "plain"\nmodule q : monoid = p\n')
    buffer = await editor.open('import "monoid"\ndef z = sum.ze§ro\n')
    changes = (await buffer.rename("unit")).changes
    assert sorted(Path(uri).name for uri in changes) == ["main.fut", "monoid.fut", "plain.fut"]
    assert "def unit" in edited(plain.read_text(), changes[plain.as_uri()])


@pytest.mark.parametrize(
    ("marked", "new", "reason"),
    [
        ("def f (a§: i32) = let b = 1 in a + b", "b", "would change what `a` means"),
        ("def a§ = 1i64\ndef b = length [a]", "length", "would be an error"),
        ("def (+^) a _ = a\ndef b = 1 +§^ 2 * 3", "*^", "would regroup"),
        ("def (|>^) a _ = a\ndef b = 1 |§>^ 2 |>^ 3", "<|^", "would regroup"),
        ("def a§ = 1", "if", "not a valid name"),
        ("def a§ = 1", "two words", "not a valid name"),
        ("def a = ma§p", "other", "fixed by Raido's own files"),
        ("def a = 1 +§ 2", "+^", "fixed by Raido's own files"),
        ("def a§ = 1\ndef b (: i32) = a", "c", "an error hides what `a` means"),
        ("def a (r: {x: i8}) = r.x§", "y", "can be renamed"),
    ],
)
async def test_a_rename_that_would_do_harm_is_refused(editor, marked, new, reason):
    buffer = await editor.open(marked)
    with pytest.raises(JsonRpcException, match=reason):
        await buffer.rename(new)


async def test_a_file_is_one_file_by_any_path(editor):
    editor.save("real/base.fut", "def a = 1\n")
    (editor.folder / "link").symlink_to("real")
    user = editor.save("user.fut", 'import "link/base"\ndef b = a\n')
    (editor.folder / "alias.fut").symlink_to("user.fut")
    buffer = await editor.open("def fresh = 2\ndef a§ = 1\n", "real/base.fut")
    changes = (await buffer.rename("aa")).changes
    assert edited(buffer.text, changes.pop(buffer.uri)) == "def fresh = 2\ndef aa = 1\n"
    [edits] = changes.values()
    assert edited(user.read_text(), edits) == 'import "link/base"\ndef b = aa\n'
    assert (await editor.open('import "link/base"\ndef c = fresh\n')).codes == []


async def test_rename_leaves_installed_packages_alone(editor):
    editor.save("futhark.pkg", "package example.org/me/own\n\nrequire {\n}\n")
    editor.save("lib/example.org/me/own/own.fut", "def a = 1\n")
    editor.save("lib/example.org/you/other/other.fut", "def b = 1\n")
    imports = 'import "lib/example.org/me/own/own"\nimport "lib/example.org/you/other/other"\n'
    buffer = await editor.open(imports + "def c = §a + b")
    assert len((await buffer.rename("d")).changes) == 2
    await buffer.set(imports + "def c = a + §b")
    with pytest.raises(JsonRpcException, match="installed package"):
        await buffer.rename("d")


async def test_a_rename_is_not_begun_for_a_built_in_name(editor):
    buffer = await editor.open("def a = ma§p")
    with pytest.raises(JsonRpcException, match="fixed by Raido's own files"):
        await buffer.ask_at_cursor("prepareRename", types.PrepareRenameParams)


async def test_each_byte_of_latin_1_is_a_character(editor):
    text = 'import "main" def s = "°°é" def t = a'
    (editor.folder / "old.fut").write_text(text, "latin-1")
    changes = (await (await editor.open("def a§ = 1")).rename("b")).changes
    assert edited(text, changes[(editor.folder / "old.fut").as_uri()]) == text[:-1] + "b"


async def test_symbols(editor):
    editor.save("other.fut", "def zebra_crossing = 1\n")
    buffer = await editor.open(MONOID + "def unfinished x = (")
    outline = await buffer.ask("documentSymbol", types.DocumentSymbolParams)
    assert [(each.name, [inner.name for inner in each.children]) for each in outline] == [
        ("monoid", ["t", "zero"]),
        ("sum", ["t", "zero"]),
        ("unfinished", []),
    ]
    found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("ZRO"))
    assert [(each.container_name, each.name) for each in found] == [
        ("monoid", "zero"),
        ("sum", "zero"),
        ("", "zebra_crossing"),
    ]
