"""The `crag` process, which is tuned to start and end quickly. The Python API leaves its host's alone."""

import gc
import io
import os
import sys
from contextlib import suppress


def run() -> None:
    gc.set_threshold(50_000)
    if "sleep" not in sys.argv:  # starting numpy's threads costs a search more than they give
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout = sys.stdout or io.StringIO()  # closed by the caller
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    try:
        code = _command()
    except KeyboardInterrupt:
        code = 130
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(code)  # the vault is closed, and unloading the model would take a tenth of a search's time


def _command() -> int:
    from crag_cli.commands import terminal
    from crag_cli.commands.main import main
    from crag_cli.disk import reason

    try:
        code = main(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            terminal.complain(f"The output can't be written: {reason(error)}.", "")
        return 1
    return code


if __name__ == "__main__":
    run()
