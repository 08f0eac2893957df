"""What long work shows on standard error."""

import sys
import time

PATIENCE = 2.0  # seconds of work before a user who did not ask sees anything


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Console:
    """Shows the log if `verbose` is true. If it is None, does so only for long work at a terminal or in a notebook."""

    def __init__(self, verbose: object) -> None:
        self.status = ""  # a line that rewrites itself
        self._status_width = 0
        self._held: list[str] = []
        self._enabled = _is_watched() if verbose is None else bool(verbose)
        self._from = time.monotonic() + (PATIENCE if verbose is None else 0)

    def log(self, line: str) -> None:
        if self._enabled:
            self._held.append(line + "\n")
            self.refresh()

    def refresh(self) -> None:
        if not self._enabled or time.monotonic() < self._from:
            return
        erase = "\r" + " " * self._status_width + "\r" if self._status_width else ""
        status = self.status if _is_watched() else ""
        if output := erase + "".join(self._held) + status:
            print(output, end="", file=sys.stderr, flush=True)
        self._held.clear()
        self._status_width = len(status)

    def close(self) -> None:
        self.status = ""
        self.refresh()
