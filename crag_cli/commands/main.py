"""The `crag` command: which commands there are, and the one place where errors end."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from crag_cli.commands import terminal
from crag_cli.commands.arguments import common_options_last
from crag_cli.errors import CragError, UsageError

# Each command and its module, as --help lists them.
_BY_JOB = {
    "Set up": {
        "init": "indexing",
        "index": "indexing",
        "watch": "unattended",
        "schedule": "unattended",
        "status": "health",
        "doctor": "health",
        "check": "health",
    },
    "Read": {
        "search": "search",
        "map": "browse",
        "show": "browse",
        "links": "browse",
        "context": "agents",
        "eval": "evaluate",
    },
    "Write": {
        "new": "write",
        "merge": "merge",
        "remember": "merge",
        "set": "write",
        "edit": "write",
        "mv": "write",
        "rm": "write",
        "history": "history",
        "undo": "history",
    },
    "Govern": {"trust": "govern", "review": "govern", "audit": "govern"},
    "Consolidate": {"sleep": "sleep", "graph": "graph"},
    "Connect agents": {"connect": "agents", "mcp": "serve", "serve": "serve", "token": "serve", "hook": "agents"},
    "Share and back up": {"share": "team", "pull": "team", "backup": "backup", "restore": "backup"},
}
COMMANDS = {name: module for commands in _BY_JOB.values() for name, module in commands.items()}
_GROUPS = {"trust", "review", "graph", "token"}


class _Crag(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, names in _BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(f"{name:8}", self.commands[name].get_short_help_str(formatter.width)) for name in names]
                )


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        terminal.say(f"crag {version('crag-cli')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A knowledge base over a folder of markdown notes, for people and their AI agents.

    Start with `crag init` in your notes folder, or `crag init --example demo`.
    """


def build_app(only: str | None = None) -> typer.Typer:
    """With `only`, just that command is loaded, which starts sooner."""
    app = typer.Typer(
        name="crag",
        cls=_Crag,
        callback=_root,
        add_completion=only is None,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [only] if only else COMMANDS:
        import_module(f"crag_cli.commands.{COMMANDS[name]}").commands.add_to(app, name)
    return app


def main(argv: list[str]) -> int:
    arguments = common_options_last(argv, _GROUPS) or ["--help"]
    if arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    command = arguments[0] if arguments[0] in COMMANDS else None
    code = _run(command, arguments, argv)
    # To Claude Code, 2 means "block the tool", and a hook that is broken must never say that.
    return min(code, 1) if command == "hook" else code


def _run(command: str | None, arguments: list[str], argv: list[str]) -> int:
    try:
        root = typer.main.get_command(build_app(command))
        return int(root.main(arguments, "crag", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message, asked = error.format_message(), getattr(getattr(error, "ctx", None), "command_path", None)
        quoting = "Put text that has spaces in quotes. " if "extra argument" in message else ""
        asked = asked or f"crag {command or ''}".strip()
        return _fail(UsageError(message, f"{quoting}See `{asked} --help`."), argv)
    except CragError as error:
        return _fail(error, argv)
    except (KeyboardInterrupt, typer.Abort):
        _fail(CragError("interrupted", "Interrupted.", "What was finished is kept."), argv)
        return 130


def _fail(error: CragError, argv: list[str]) -> int:
    if "--json" in argv[: argv.index("--") if "--" in argv else None]:
        terminal.say_json({"error": {"code": error.code, "message": error.message, "hint": error.hint}})
    else:
        terminal.complain(error.message, error.hint)
    return error.exit_code
