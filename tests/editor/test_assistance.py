"""What the server shows: hovers, completions, calls, hints, colours and the results of examples."""

import asyncio

import pytest
from conftest import edited, offset_in
from lsprotocol import types

SHAPES = """-- | Plane geometry.

type point = {x: f32, y: f32}

module shapes = {
  type disc = {centre: point, radius: f32}

  -- | The area of a disc.
  --
  -- >>> shapes.area {centre = {x = 0, y = 0}, radius = 0}
  -- 0.0
  def area (d: disc) : f32 = f32.pi * d.radius ** 2

  local def hidden = 1
}
"""


@pytest.mark.parametrize(
    ("marked", "shown"),
    [
        ("def f [n] (xs: [n]i32) = ma§p f32.i32 xs", "map : (i32 -> f32) -> [n]i32 -> *[n]f32"),
        ("def f [n] (xs: [n]i32) = ta§il xs", "All rows after the first."),
        ("def f [n] (xs: [n]i32) = let y§s = xs ++ xs in ys", "ys : [n + n]i32"),
        ("def f§ (xs: []i32) = filter (> 0) xs", "val f [d₁] : (xs: [d₁]i32) -> ?[d₂].*[d₂]i32"),
        ("def f (a: f32) = a +§ 1", "(+) : f32 -> f32 -> f32"),
        ("def f d = shapes.ar§ea d", "val area : (d: shapes.disc) -> f32"),
        ("def f d = shapes.ar§ea d", "The area of a disc.\n\n~~~~~~futhark\n>>> shapes.area"),
        ("def f (d: shapes.disc) = d.cen§tre.x", ".centre : point"),
        ("def f (d: shapes.di§sc) = d", "type disc = {centre: point, radius: f32}"),
        ("def f = sha§pes.area", "module shapes {\n  type disc"),
        ('import "/raido/st§ats"', "Means, spreads and quantiles"),
        ("def f (p: point) = let q = p in (q§, ", "q : point"),
        ("def f (p: point) = let q = p in q.x + true + q§.y", "q : point"),
        ("module m : {val a : i32} = {\n-- | Inside.\ndef a = 1i32}\ndef b = m.a§", "Inside."),
    ],
)
async def test_hover(editor, marked, shown):
    assert shown in await (await editor.open(SHAPES + marked)).hover()


async def test_space_has_no_hover(editor):
    assert await (await editor.open("def a =  §  1")).hover() is None


@pytest.mark.parametrize(
    ("marked", "offered", "withheld"),
    [
        ("def f (count: i32) = let total = 1 in §", ["total", "count", "map", "shapes"], []),
        ("def f (count: i32) = let total = co§ in total", ["count", "concat"], ["total", "map"]),
        ("def f = (let inner = 1 in inner) + §\ndef later = 2", ["shapes"], ["inner", "later"]),
        ("def f xs = map (\\each -> ea§", ["each"], []),
        ("def f x = match x case #some value -> §\n case #none -> 0", ["value"], []),
        ("def f = shapes.§", ["area", "disc"], ["hidden", "map"]),
        ("def f (d: shapes.§", ["disc"], []),
        ("def f = f32.sq§", ["sqrt"], ["cos"]),
        ("def f = f32.(sq§)", ["sqrt"], []),
        ("def f (d: shapes.disc) = d.§", ["centre", "radius"], ["x"]),
        ("def f (d: shapes.disc) = d.centre.§\ndef g = 1", ["x", "y"], ["radius"]),
        ("def f (ps: []point) = ps[0].§", ["x", "y"], []),
        ("def f (ps: []point) = (head ps).§", ["x", "y"], []),
        ("def f (t: (i32, point)) = t.1.§", ["x", "y"], []),
        ("type t = #red | #green\ndef c : t = #gr§", ["#green"], ["#red", "#gr"]),
        ('import "/raido/§', ["sort", "fft"], ["internal/"]),
        ('import "§"', ["lib/", "/raido/"], ["main"]),
        ('import "lib/o§"', ["other"], []),
        ("-- ma§", [], ["map"]),
    ],
)
async def test_completion(editor, marked, offered, withheld):
    editor.save("lib/other.fut", "")
    editor.save("main.fut", "")
    labels = await (await editor.open(SHAPES + marked)).completions()
    assert [each for each in offered + withheld if each in labels] == offered


async def test_a_lambdas_parameter_offers_the_fields_of_its_inferred_type(editor):
    buffer = await editor.open(SHAPES + "def f (ps: []point) = map (\\p -> p.§) ps")
    assert await buffer.completions() == ["x", "y"]


async def test_the_nearest_names_come_first(editor):
    buffer = await editor.open("def mass = 1\ndef f (margin: i32) = ma§")
    assert (await buffer.completions())[:2] == ["margin", "mass"]


@pytest.mark.parametrize(
    ("marked", "parameter"),
    [
        ("take §", "(i: i64)"),
        ("take 2§", "(i: i64)"),
        ("take 2 §", "(x: [n]t)"),
        ("take xs[0] x§s", "(x: [n]t)"),
        ("take (1 + §", "(i: i64)"),
        ("take (i64.min 1 2) §", "(x: [n]t)"),
        ("take (length §) xs", "[n]t"),
        ("1 + f32.ldexp 1 §", "i32"),
        ("take 1 xs §", None),
        ("ta§ke", None),
    ],
)
async def test_signature_help(editor, marked, parameter):
    buffer = await editor.open("def f (xs: []i64) = " + marked)
    found = await buffer.ask_at_cursor("signatureHelp", types.SignatureHelpParams)
    if parameter is None:
        assert found is None
        return
    start, end = found.signatures[0].parameters[found.active_parameter].label
    assert parameter in found.signatures[0].label[start:end]


async def with_hints(buffer):
    hints = await buffer.hints()
    edits = [types.TextEdit(types.Range(h.position, h.position), f"<{h.label}>") for h in hints]
    return edited(buffer.text, edits)


async def test_type_hints(editor):
    buffer = await editor.open(
        SHAPES + "def f [n] (ps: [n]point) k =\n"
        "  let (xs, a: i32) = (map (\\p -> p.x) ps, k)\n"
        "  let xs[a] = 0\n"
        "  in filter (> 0) xs\n"
    )
    assert (await with_hints(buffer)).endswith(
        "def f [n] (ps: [n]point) k<: i32><: []f32> =\n"
        "  let (xs<: [n]f32>, a: i32) = (map (\\p<: point> -> p.x) ps, k)\n"
        "  let xs[a] = 0\n"
        "  in filter (> 0) xs\n"
    )


@pytest.mark.parametrize(
    ("marked", "annotated"),
    [
        ("def f [n] (a: [n]i8) = let b§ = a in b", "let b: [n]i8 = a"),
        ("def f (a: []i8) = map (\\b§ -> b) a", "(\\(b: i8) -> b)"),
        ("def f x§s = head xs", "def f 'a (xs: []a) ="),
        ("def f§ (n: i64) = iota n", "def f (n: i64) : [n]i64 ="),
    ],
)
async def test_a_hint_can_be_written_into_the_program(editor, marked, annotated):
    buffer = await editor.open(marked)
    action = (await buffer.actions())[0]
    assert annotated in buffer.after(action.edit)


@pytest.mark.parametrize("options", [{"typeHints": False}])
async def test_explanations_are_hints_on_their_lines(editor):
    buffer = await editor.open("entry f (xs: []f32) =\n  f32.sum (map f32.exp xs)\n")
    await buffer.until(lambda: editor.refreshes > 0)
    [hint] = await buffer.hints()
    assert offset_in(buffer.text, hint.position) == len(buffer.text) - 1
    assert "vectorised" in hint.label and "shared among threads" in hint.label
    await buffer.set("entry f (xs: []f32) =\n  f32.sum (map f32.exp\n")
    assert not await buffer.hints()


async def test_colours(editor):
    buffer = await editor.open('def f (x: i32) = ("😀", f32.i32 x) -- end')
    data = (await buffer.ask("semanticTokens/full", types.SemanticTokensParams)).data
    words, column = [], 0
    for gap, length in zip(data[1::5], data[2::5], strict=True):
        column += gap
        words.append(
            buffer.at(types.Range(types.Position(0, column), types.Position(0, column + length)))
        )
    assert words == ["def", "f", "x", "i32", '"😀"', "f32", "i32", "x", "-- end"]
    assert data[3::5] == (0, 6, 5, 8, 2, 7, 6, 5, 1)


async def evaluate(editor, buffer, number):
    command = (await buffer.ask("codeLens", types.CodeLensParams))[number].command
    await editor.client.workspace_execute_command_async(
        types.ExecuteCommandParams(command.command, command.arguments)
    )
    return buffer.after(editor.edits[-1])


async def test_a_lens_writes_the_value_below_its_example(editor):
    await editor.open("def base = 10i32\n", "unsaved.fut")
    buffer = await editor.open(
        'import "unsaved"\n'
        "module m = {\n"
        "  -- >>> m.f 1\n"
        "  -- stale\n"
        "  -- >>> map m.f\n"
        "  -- ... [1, 2]\n"
        "  --\n"
        "  -- Prose.\n"
        "  -- >>> [m.f 1][1]\n"
        "  def f x = x + base\n"
        "}\n"
    )
    assert await evaluate(editor, buffer, 0) == buffer.text.replace("stale", "11")
    assert await evaluate(editor, buffer, 1) == buffer.text.replace("2]", "2]\n  -- [11, 12]")
    failure = await evaluate(editor, buffer, 2)
    assert "out of bounds" in failure and "<input>:1:1" in failure
    assert str(editor.folder) not in failure


@pytest.mark.parametrize("below", ["-- | A doc comment.\n-- More.", "-- ==\n-- input { 1 }"])
async def test_a_lens_keeps_what_cannot_be_a_result(editor, below):
    buffer = await editor.open(f"-- >>> f 7\n{below}\ndef f (x: i32) = x\n")
    assert await evaluate(editor, buffer, 0) == buffer.text.replace("7", "7\n-- 7")


async def test_a_hover_fetches_nothing_that_a_comment_names(editor):
    buffer = await editor.open("-- | <img src=x> ![a](p.png) `f`@term.\ndef f§ = 1")
    assert (await buffer.hover()).endswith("\\<img src=x\\> [a](p.png) `f`.")


async def test_an_endless_example_holds_nothing_up(editor):
    buffer = await editor.open("-- >>> loop x = 0i64 while x >= 0 do x ^ 1\ndef a§ = 1")
    command = (await buffer.ask("codeLens", types.CodeLensParams))[0].command
    parameters = types.ExecuteCommandParams(command.command, command.arguments)
    running = asyncio.ensure_future(editor.client.workspace_execute_command_async(parameters))
    await asyncio.sleep(0.2)
    assert "val a" in await buffer.hover()
    assert not running.done()
    await running
    assert "-- Stopped after 15 seconds." in buffer.after(editor.edits[-1])


async def test_formatting(editor):
    buffer = await editor.open("def  f (x:i32)=x+1")
    options = types.FormattingOptions(2, True)
    edits = await buffer.ask("formatting", types.DocumentFormattingParams, options=options)
    assert edited(buffer.text, edits) == "def f (x: i32) = x + 1\n"
    await buffer.set("def f (")
    assert await buffer.ask("formatting", types.DocumentFormattingParams, options=options) is None
