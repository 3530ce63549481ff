"""Errors as one types, their fixes, and files that change."""

import pytest
from lsprotocol import types


def span(line, start, end):
    return types.Range(types.Position(line, start), types.Position(line, end))


async def test_one_bad_definition_hides_nothing_else(editor):
    buffer = await editor.open(
        "def broken (x: i32) : i32 = (x + \n"
        "type point = {x: f32, y: }\n"
        "module m = {\n"
        "  type t = missing\n"
        "  def wrong : bool = 1.5\n"
        "}\n"
        "def user = broken true\n"
        "def sized (xs: [2]i32) : [3]i32 = map broken xs\n"
        "def quiet (p: point) (q: m.t) = (p, q)\n"
    )
    found = sorted((each.range.start.line, each.code) for each in buffer.diagnostics)
    assert found == [
        (1, "syntax-error"),
        (1, "syntax-error"),
        (3, "unknown-type"),
        (4, "type-mismatch"),
        (6, "type-mismatch"),
        (7, "size-mismatch"),
    ]


async def test_a_module_that_does_not_match_still_has_its_module_type(editor):
    buffer = await editor.open("module m : {val f : i32 -> i32} = {}\ndef x = m.f true\n")
    assert buffer.codes == ["missing-member", "type-mismatch"]


async def test_edits_count_utf16_units(editor):
    buffer = await editor.open('def a = ("😀é", one)\r\ndef b = a\r\n')
    assert [each.range for each in buffer.diagnostics] == [span(0, 16, 19)]
    await buffer.change(
        types.TextDocumentContentChangePartial(span(0, 16, 19), "1"),
        types.TextDocumentContentChangePartial(span(1, 8, 99), "two"),
    )
    assert [each.range for each in buffer.diagnostics] == [span(1, 8, 11)]


async def test_a_byte_order_mark_is_a_unit_of_the_first_line(editor):
    buffer = await editor.open("\ufeffdef a = one\n")
    assert buffer.at(buffer.diagnostics[0].range) == "one"


async def test_importers_see_unsaved_text_until_it_is_closed(editor):
    editor.save("odd name/base.fut", "def one = 1i32\n")
    main = await editor.open('import "odd name/base"\ndef two : i32 = one + one\n')
    assert main.codes == []
    base = await editor.open("def one = 1f32\n", "odd name/base.fut")
    await main.until(lambda: main.codes == ["type-mismatch"])
    await base.set("def one = (\n")
    await main.until(lambda: main.codes == ["faulty-import"])
    assert main.diagnostics[0].related_information[0].location.uri == base.uri
    base.close()
    await main.until(lambda: main.codes == [])


async def test_a_file_that_appears_on_the_disk_is_found(editor):
    main = await editor.open('import "later"\ndef two = one + one\n')
    assert main.codes == ["missing-import"]
    later = editor.save("later.fut", "def one = 1\n")
    event = types.FileEvent(later.as_uri(), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await main.until(lambda: main.codes == [])


async def test_a_cycle_of_imports_can_be_made_and_broken(editor):
    one = await editor.open('import "two"\ndef a = b\n', "one.fut")
    two = await editor.open('import "one"\ndef b = 1\n', "two.fut")
    await one.until(lambda: "import-cycle" in one.codes + two.codes)
    await two.set("def b = 1\n")
    await one.until(lambda: one.codes + two.codes == [])


async def test_warnings_that_need_lowering_follow(editor):
    buffer = await editor.open("entry f (xs: []i32) = reduce (-) 0 xs\n")
    await buffer.until(lambda: buffer.codes != [])
    assert buffer.diagnostics[0].severity == types.DiagnosticSeverity.Warning


@pytest.mark.parametrize("options", [{"strict": True}])
async def test_strict(editor):
    assert (await editor.open('import "/raido/sort"\n')).codes == ["strict-import"]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("def f (xs: []i32) = len§gt xs", "def f (xs: []i32) = length xs"),
        ("def f (x: flo§at) = x", "def f (x: f32) = x"),
        ("def f (x: f32) = sq§rt x", "def f (x: f32) = f32.sqrt x"),
        ("def f (x: f32) = f32.sq§tr x", "def f (x: f32) = f32.sqrt x"),
        ("def f (r: {width: i32}) = r.wi§dht", "def f (r: {width: i32}) = r.width"),
        ("def f (x: f32) (n: i64) = x * n§", "def f (x: f32) (n: i64) = x * (f32.i64 n)"),
        ("def f (n: i32) = iota n§", "def f (n: i32) = iota (i64.i32 n)"),
        ("def f (xs: []i32) = xs§ + 1", "def f (xs: []i32) = map (+ 1) xs"),
        ("def f (xs: []i32) = xs§ [0]", "def f (xs: []i32) = xs[0]"),
        ("def f (xs: []f32) = f32.exp xs§", "def f (xs: []f32) = map f32.exp xs"),
        ("def f (x: f32) = x§ ^ 2", "def f (x: f32) = x ** 2"),
        ("def f (x: i32) = if x =§ 1 then 2 else 3", "def f (x: i32) = if x == 1 then 2 else 3"),
        ("def f (un§used: i32) = 1", "def f (_unused: i32) = 1"),
        ("def f {a§: i32, b: i32} = b", "def f {a = _a: i32, b: i32} = b"),
    ],
)
async def test_fixes(editor, wrong, right):
    buffer = await editor.open(wrong)
    fixes = [each for each in await buffer.actions() if each.kind == "quickfix"]
    assert right in [buffer.after(each.edit) for each in fixes]
    await buffer.set(right)
    assert buffer.codes == []
