import json
from types import SimpleNamespace

import pytest

from baserate.cli import main


@pytest.fixture
def command(capsys):
    """Run `baserate` with these words. `.json` holds what --json printed."""

    def run(*words):
        with pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in words and out else None
        return SimpleNamespace(code=stopped.value.code, out=out, err=err, json=parsed)

    return run
