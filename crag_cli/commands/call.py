"""What all commands share: --vault, --as and --json, the open vault, and how a result is printed."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from crag_cli import Vault
from crag_cli.commands import terminal
from crag_cli.commands.arguments import TextCommand
from crag_cli.commands.progress import ProgressBar
from crag_cli.errors import CragError, RefusedError, UsageError
from crag_cli.notes.encoding import NotTextError, decode

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., None])

_MOST_INPUT = 100_000_000
_COMMON = {
    "vault_path": (
        Annotated[
            str | None,
            typer.Option("--vault", metavar="DIR", help="The vault, if not CRAG_VAULT or this one."),
        ],
        None,
    ),
    "actor_name": (
        Annotated[str | None, typer.Option("--as", metavar="NAME", help="Act as this agent, within its trust.")],
        None,
    ),
    "as_json": (Annotated[bool, typer.Option("--json", help="Print one JSON object.")], False),
}


class Call(ExitStack):
    """One run of a command."""

    def __init__(self, vault_path: str | None, actor_name: str | None, as_json: bool) -> None:
        super().__init__()
        self.vault_path = vault_path
        self.actor = _actor(actor_name)
        self.conversation = os.environ.get("CRAG_CONVERSATION", "")
        self.as_json = as_json
        self._bar = self.enter_context(ProgressBar())

    @cached_property
    def vault(self) -> Vault:
        return self.enter_context(
            Vault.open(self.vault_path, self.actor, progress=self._bar, conversation=self.conversation)
        )

    def keep_quiet(self) -> None:
        """Show progress only to someone who is looking."""
        self._bar.is_quiet = True

    def located(self, typed: str) -> str:
        """A path as the shell would complete it, where that is in the vault; any other name as it is."""
        real = os.path.realpath(typed)
        is_here = bool(typed) and os.path.exists(real) and real.startswith(f"{self.vault.root}{os.sep}")
        # An agent must not learn from the answer that a hidden file exists.
        from_root = Path.cwd() == self.vault.root
        return real if typed in (".", "..") or (is_here and self.actor is None and not from_root) else typed

    def text(self, typed: str) -> str:
        """Standard input for `-`, in whatever encoding it comes."""
        if typed != "-":
            return typed
        data = sys.stdin.buffer.read(_MOST_INPUT + 1)
        if len(data) > _MOST_INPUT:
            raise CragError("too_large", f"Standard input is over {_MOST_INPUT // 10**6} MB.", "Give less at a time.")
        try:
            return decode(data).text
        except NotTextError as error:
            raise UsageError(f"Standard input is not text: {error}.", "Pipe markdown to it.") from error

    def confirms(self, question: str) -> bool:
        """No answer is no."""
        terminal.say(f"{question} [y/N]", sys.stderr)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def show(self, result: Result, render: Callable[[Result], Iterable[str]], warnings: Iterable[object] = ()) -> None:
        self._bar.close()
        for warning in warnings:
            terminal.warn(str(warning))
        if self.as_json:
            terminal.say_json(result)
        else:
            for line in render(result):
                terminal.say(line)


def _actor(flag: str | None) -> str | None:
    fixed = os.environ.get("CRAG_ACTOR") or None
    if fixed and flag is not None and flag.casefold() != fixed.casefold():
        raise RefusedError(f"CRAG_ACTOR says that this is {fixed}, and --as says {flag}.", "Leave out --as.")
    return fixed or flag


class Commands:
    """A module's commands. Each takes a Call first, in place of the common options."""

    def __init__(self) -> None:
        self._functions: dict[str, Callable[..., None]] = {}

    def __call__(self, name: str) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self._functions[name] = function
            return function

        return register

    def add_to(self, app: typer.Typer, name: str) -> None:
        """Commands named `trust grant` and the like make `trust` a group, which also runs by itself."""
        inner = [full for full in self._functions if full.startswith(f"{name} ")]
        if not inner:
            app.command(name, cls=TextCommand)(_with_common_options(self._functions[name]))
            return
        group = typer.Typer(callback=_with_common_options(self._functions[name]), invoke_without_command=True)
        for full in inner:
            group.command(full.partition(" ")[2], cls=TextCommand)(_with_common_options(self._functions[full]))
        app.add_typer(group, name=name)


def _with_common_options(function: Callable[..., None]) -> Callable[..., None]:
    def command(context: typer.Context, **given: Any) -> None:
        if context.invoked_subcommand:
            return
        try:
            with Call(*(given.pop(name) for name in _COMMON)) as call:
                function(call, **given)
        except KeyboardInterrupt:
            raise typer.Abort from None  # Typer itself would exit without a word

    first, *own = inspect.signature(function, eval_str=True).parameters.values()
    own.insert(0, first.replace(name="context", annotation=typer.Context))
    common = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
        for name, (annotation, default) in _COMMON.items()
    ]
    command.__doc__ = function.__doc__
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + common}
    command.__signature__ = inspect.Signature(own + common)  # type: ignore[attr-defined]
    return command
