"""Futhark has names that Python lacks, such as `f'`, `lambda` and `+++`."""

import keyword
import unicodedata


def is_python_name(name: str) -> bool:
    """Whether Python code can write the name and mean just that.

    Python normalises the letters of a name, and gives its own meaning to a leading `__`.
    """
    is_normal = unicodedata.is_normalized("NFKC", name) and not name.startswith("__")
    return name.isidentifier() and is_normal and not keyword.iskeyword(name)
