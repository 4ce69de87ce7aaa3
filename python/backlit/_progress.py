import sys


class Progress:
    """Shows a download or a conversion on the standard error: on one line in a terminal or a notebook, and else with a
    line for each stage."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted and sys.stderr is not None
        self._rewrites = self._is_wanted and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._line = ""

    def _write(self, text: str) -> None:
        print(text, end="", file=sys.stderr, flush=True)

    def show(self, text: str, fraction: float) -> None:
        line = f"{fraction:4.0%} {text}" if self._rewrites and fraction >= 0 else text
        if self._is_wanted and line != self._line:
            self._write(f"\r{line:{len(self._line)}}" if self._rewrites else f"{line}\n")
            self._line = line

    def clear(self) -> None:
        if self._rewrites and self._line:
            self._write(f"\r{' ' * len(self._line)}\r")
