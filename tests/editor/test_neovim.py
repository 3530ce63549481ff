"""A headless Neovim uses the server. NVIM names the executable, if it is not `nvim`."""

import os
import subprocess
from pathlib import Path

from conftest import RAIDO

HERE = Path(__file__).parent


def test_an_editing_session(tmp_path):
    (tmp_path / "futhark.pkg").write_text("require {}\n")
    (tmp_path / "base.fut").write_text("-- | Twice as much.\ndef twice (x: i32) = x * 2\n")
    (tmp_path / "main.fut").write_text(
        'import "base"\n-- >>> twice 21\ndef answer = ("é😀", twise 21)\n'
    )
    environment = {
        **os.environ,
        "PATH": f"{Path(RAIDO).parent}:{os.environ['PATH']}",
        "SET_UP": str(HERE.parents[1] / "editors" / "neovim.lua"),
        **{f"XDG_{each}_HOME": str(tmp_path / ".home") for each in ("CACHE", "DATA", "STATE")},
    }
    script = f"luafile {HERE / 'session.lua'}"
    command = [os.environ.get("NVIM", "nvim"), "--clean", "--headless", "-n", "-c", script]
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr
    assert "def double (x: i32)" in (tmp_path / "base.fut").read_text()
    assert (tmp_path / "main.fut").read_text() == (
        'import "base"\n\n-- >>> twice 21\n-- 42\ndef answer = ("é😀", double 21)\n'
    )
