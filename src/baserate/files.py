"""Output files. They are written whole or not at all, and never over an input."""

import os
import uuid
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from platformdirs import user_cache_path

from baserate.errors import BaserateError
from baserate.words import join_words

FilePath: TypeAlias = str | PathLike[str]
RESULT_SUFFIXES, REPORT_SUFFIXES = (".json", ".csv", ".md", ".tex"), (".html", ".htm")


def cache_root() -> Path:
    """Where machine code and unfinished work are kept. It is never the install folder, which may be read-only."""
    return Path(os.environ.get("BASERATE_CACHE") or user_cache_path("baserate"))


def check_output(path: FilePath, suffixes: Collection[str], inputs: Iterable[Path] = ()) -> Path:
    """Call this before long work, so that a slip in the path does not cost the result."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in suffixes:
        raise BaserateError(f"'{path}' must end in {join_words(list(suffixes), 'or')}.")
    try:
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise BaserateError(f"'{path}' cannot be written. Name a file in a folder that exists and is yours.")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise BaserateError(f"'{path}' is one of the inputs. Choose another name for the output.")
    except OSError as error:
        raise BaserateError(f"'{path}' cannot be written: {error.strerror}. Choose another name.") from error
    return path


def check_figure_path(path: FilePath) -> str:
    """The format that this file name asks for."""
    return check_output(path, (".png", ".svg", ".pdf")).suffix.lower()[1:]


def write_whole(path: FilePath, content: str | bytes) -> None:
    path = Path(path).expanduser()
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise BaserateError(f"'{path}' could not be written: {error.strerror}. Any earlier file is intact.") from error
    finally:
        draft.unlink(missing_ok=True)
