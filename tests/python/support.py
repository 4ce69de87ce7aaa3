import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures"
CAT = ROOT / "data/photos/cat.jpg"
COFFEE = ROOT / "data/photos/coffee.jpg"
TROUSER = ROOT / "data/sample/pictures/02-trouser.png"


def run_cli(*arguments, **variables):
    command = [os.environ["BACKLIT_TEST_CLI"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def ask_cli(*arguments, **variables):
    """Its report and its array."""
    done = run_cli(*arguments, "--json", "--npy", "cli.npy", **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), np.load("cli.npy")


def assert_close(found, expected, tolerance=1e-5):
    found, expected = np.asarray(found), np.asarray(expected)
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())
