"""The text of a file, in whichever encoding an editor or a spreadsheet saved it."""

from pathlib import Path

from charset_normalizer import from_bytes

from baserate.errors import BaserateError
from baserate.studies.limits import MOST_FILE_BYTES, check_limit

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    try:
        check_limit(
            path.stat().st_size, MOST_FILE_BYTES, f"bytes in {path}", "Check that it is the right file."
        )
        content = path.read_bytes()
    except OSError as error:
        raise BaserateError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    # Rows of codes and numbers look like noise beside prose, so no reading is rejected for being untidy.
    decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf")).best()
    if decoded is None or "\0" in str(decoded):
        raise BaserateError(f"{path} is not a text file. Save it as UTF-8 text (in Excel, 'CSV UTF-8').")
    return str(decoded).replace("\r\n", "\n").replace("\r", "\n")
