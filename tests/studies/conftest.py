import pytest

from baserate.studies import load_study


@pytest.fixture
def load(tmp_path):
    """Save text as a file and load it as a study."""

    def load(text, name="study.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_study(tmp_path / name)

    return load
