"""Programs that are cut or damaged at a random place keep their hovers before that place.

PROGRAMS names another folder to take them from, and SEED chooses other damage.
"""

import os
import random
import re
from pathlib import Path

from conftest import Buffer, offset_in, position_in
from lsprotocol import types

PROJECT = Path(__file__).parents[2]
FOLDERS = [PROJECT / name for name in ("tests/programs", "benchmarks", "examples")]
JUNK = [*"()[]{}.,:=\"'`#\\|;é", "let ", " in ", "def ", "module ", "type ", "->", "--", "\n"]


def damaged(text, generator):
    """Gives the new text, and where it starts to differ."""
    place = generator.randrange(len(text))
    rest = generator.choice(
        [
            "",
            text[place + generator.randint(1, 40) :],
            generator.choice(JUNK) + text[place:],
            "".join(generator.choices(JUNK, k=10)) + text[place + 10 :],
        ]
    )
    return text[:place] + rest, place


def definitions_before(symbols, text, place):
    for each in symbols:
        if each.children:
            yield from definitions_before(each.children, text, place)
        elif offset_in(text, each.range.end) < place:
            yield each


def names_in(definition, text, generator):
    start, end = offset_in(text, definition.range.start), offset_in(text, definition.range.end)
    words = [start + word.start() for word in re.finditer(r"[a-z]\w*", text[start:end])]
    chosen = generator.sample(words, min(3, len(words)))
    return [definition.selection_range.start, *(position_in(text, each) for each in chosen)]


async def declaration_at(buffer, position):
    buffer.cursor = position
    hover = await buffer.hover()
    return hover and hover.split("````")[1]


async def ask_everything(buffer, place):
    buffer.cursor = position_in(buffer.text, min(place + 1, len(buffer.text)))
    await buffer.hover()
    await buffer.completions()
    await buffer.hints()
    await buffer.actions()
    await buffer.ask_at_cursor("signatureHelp", types.SignatureHelpParams)
    await buffer.ask_at_cursor("documentHighlight", types.DocumentHighlightParams)
    await buffer.ask("documentSymbol", types.DocumentSymbolParams)
    await buffer.ask("semanticTokens/full", types.SemanticTokensParams)
    await buffer.ask("codeLens", types.CodeLensParams)


async def compare_hovers(buffer, text, generator):
    """Returns how many hovers were compared."""
    broken, place = damaged(text, generator)
    symbols = await buffer.ask("documentSymbol", types.DocumentSymbolParams)
    # Damage may read as more of the last definition, or of the module around it, so there a type
    # may change.
    ends = [offset_in(text, each.range.end) for each in symbols]
    settled = max([0, *[end for end in ends if end < place][:-1]])
    definitions = list(definitions_before(symbols, text, place))[-4:]
    places = [name for each in definitions for name in names_in(each, text, generator)]
    before = [await declaration_at(buffer, each) for each in places]
    await buffer.set(broken)
    for position, old in zip(places, before, strict=True):
        new = await declaration_at(buffer, position)
        where = f"{buffer.uri} at {position}, after this:\n{broken[: place + 60][-400:]}"
        assert new is not None or old is None, where
        assert new == old or offset_in(text, position) > settled, where
    await ask_everything(buffer, place)
    return sum(each is not None for each in before)


async def test_text_below_a_definition_does_not_spoil_it(editor):
    buffer = await editor.open("")
    for marked in [
        "def f x = len§gth x\n\n { [5] }",
        "type §v = [2]f32\nmodu : f32 = 1",
        "module type s = {\n  val §a : i8\nb : i8\n}",
        "module type s = {\n  val §a : i8\n  va\n}",
        "def a = len§gth [1]\n-try: nothing",
    ]:
        await buffer.set(marked)
        assert buffer.codes and await buffer.hover() is not None


async def test_damage(editor):
    generator = random.Random(int(os.environ.get("SEED", 0)))
    folders = [Path(os.environ["PROGRAMS"])] if "PROGRAMS" in os.environ else FOLDERS
    paths = sorted(path for folder in folders for path in folder.rglob("*.fut"))
    programs = compared = 0
    while programs < 500:
        path = generator.choice(paths)
        text = path.read_text(errors="replace").replace("§", "")
        buffer = Buffer(editor, path)
        await buffer.set(text)
        if 0 < len(text) < 50_000 and all(each.severity != 1 for each in buffer.diagnostics):
            programs += 1
            compared += await compare_hovers(buffer, text, generator)
        buffer.close()
    assert compared > 500
