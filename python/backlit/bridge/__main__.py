"""Python runs a folder as loose scripts, so this loads it as the package that it is."""

import importlib.util
import sys
from pathlib import Path

folder = Path(__file__).parent
sys.path = [place for place in sys.path if Path(place).resolve() != folder.resolve()]
spec = importlib.util.spec_from_file_location("backlit_bridge", folder / "__init__.py")
assert spec is not None and spec.loader is not None
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
sys.exit(importlib.import_module("backlit_bridge.command").main())
