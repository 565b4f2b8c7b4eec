"""`python -m crag_cli`, where the `crag` script is not at hand."""

from crag_cli.commands.main import run

run()
