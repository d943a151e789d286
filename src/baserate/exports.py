"""Results as files that other programs open."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from baserate.errors import BaserateError
from baserate.files import FilePath

FORMAT_VERSION = 1
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def spreadsheet_csv(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would run as a formula gets a leading apostrophe, which keeps it text."""
    frame = frame.apply(lambda column: column if is_numeric_dtype(column) else column.map(_as_text))
    return frame.rename(columns=_as_text).to_csv(index=False, lineterminator="\n")


def load_result(path: FilePath) -> dict[str, Any]:
    """The content of a result that was saved as JSON."""
    try:
        content = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise BaserateError(
            f"{path} cannot be read as a result: {error}. Give a file saved with --output FILE.json."
        ) from None
    if not isinstance(content, dict) or not isinstance(content.get("format_version"), int):
        raise BaserateError(f"{path} is not a baserate result. Give a file saved with --output FILE.json.")
    if content["format_version"] > FORMAT_VERSION:
        raise BaserateError(f"{path} was saved by baserate {content.get('baserate_version')}. Upgrade to open it.")
    return content
