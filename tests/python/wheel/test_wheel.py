import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, TROUSER

pytest.importorskip("mesonpy", reason="build-aux/test --pytorch installs it")


def test_wheel_works_outside_the_checkout():
    variables = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "BACKLIT_LIBRARY")}
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"
    install = ["pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target=site", ROOT]
    subprocess.run(
        [sys.executable, "-m", *install, "--config-settings=setup-args=-Dcuda=disabled"], env=variables, check=True
    )
    script = f"import backlit; print(backlit.open('sample').explain({str(TROUSER)!r}).target.label, backlit.__file__)"
    said = subprocess.check_output([sys.executable, "-c", script], cwd="site", env=variables, text=True)
    assert said.split() == ["Trouser", str(Path("site/backlit/__init__.py").absolute())]
    assert "libgtk" not in subprocess.check_output(["ldd", "site/backlit/libbacklit.so"], text=True)
    assert Path("site/backlit/data/bridge/__main__.py").exists()
    assert Path("site/backlit/py.typed").exists()
