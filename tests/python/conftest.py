import os
import tempfile
from pathlib import Path

import pytest

# The wheel's build keeps its objects where the other builds do.
os.environ.setdefault("CCACHE_DIR", f"{os.environ.get('XDG_CACHE_HOME') or Path.home() / '.cache'}/ccache")

# Before the engine or a library reads them: the tests have no network, and nothing of the user's.
CACHE = tempfile.TemporaryDirectory(prefix="backlit-test-")
os.environ.update(XDG_CACHE_HOME=CACHE.name, HF_HOME=f"{CACHE.name}/hf", TORCH_HOME=f"{CACHE.name}/torch")
os.environ.update(HF_HUB_OFFLINE="1", LC_ALL="C.UTF-8", LANGUAGE="")
for name in ("BACKLIT_PYTHON", "HF_HUB_CACHE"):
    os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
