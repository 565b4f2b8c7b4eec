"""Kills crag's commands at random moments, beside other commands and on a full disk, and checks what is left.

    python tests/faults/harness.py FOLDER --kills 500 --seed 1

If FOLDER is on a disk with under 200 MB free, that disk is really filled. Elsewhere a limit on file size stands in.
Commands are forked from here with their imports done, so that a kill falls in their work.
"""

import argparse
import json
import os
import pkgutil
import random
import re
import resource
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path

import crag_cli
from crag_cli.commands.main import main as crag

KINDS = ["index", "merge", "mv", "sleep", "watch"]
NOTES = 24
SMALL_DISK = 200_000_000
CRASHED = 70
CONFIG = "writing.stamp = true\nwatch = {debounce_seconds = 0.02, quiet_seconds = 0.1}\n"
# What crag may change in a note that a command doesn't name: stamps, and where links point.
MAY_CHANGE = re.compile(r"(?m)^(?:created|updated|hemisphere|category)(?:_by)?: .*\n|(?<=\[\[)[^\]]*")


class Command:
    """`writes` kills it at that many changes to files, and `room` is the largest file that it may write."""

    def __init__(self, root, arguments, writes=None, room=None):
        self.arguments, self.started = arguments, time.monotonic()
        self._output, self.code = os.memfd_create("output"), None
        self.pid = os.fork()
        if not self.pid:
            try:
                self._limit(writes, room)
                os.dup2(self._output, 1)
                os.dup2(self._output, 2)
                code = crag([*arguments, "--vault", str(root), "--json"])
            except BaseException:
                traceback.print_exc()
                code = CRASHED
            sys.stdout.flush()
            os._exit(code)

    @staticmethod
    def _limit(writes, room):
        left = [writes]

        def count(event, _):
            if event in ("os.rename", "os.link", "os.remove", "os.chmod", "os.mkdir"):
                left[0] -= 1
                if not left[0]:
                    os.kill(os.getpid(), signal.SIGKILL)

        if writes:
            sys.addaudithook(count)
        if room:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    @property
    def output(self):
        return os.pread(self._output, 1 << 24, 0).decode(errors="replace")

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)

    def wait(self, *allowed):
        self.code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.seconds, said = time.monotonic() - self.started, self.output
        os.close(self._output)
        assert self.code in (0, *allowed) and "Traceback" not in said, f"{self.arguments}: {self.code}\n{said}"
        return said


class Trial:
    def __init__(self, root, seed):
        self.root, self.chance, self.counts = root, random.Random(seed), Counter()
        self.seconds = dict.fromkeys(KINDS, 0.6)
        self.lines = {}  # what each note must hold, by its number
        (root / ".crag").mkdir(parents=True)
        (root / ".crag/config.toml").write_text(CONFIG)
        for n in range(NOTES):
            links = " ".join(f"[[note-{other}]]" for other in self.chance.sample(range(NOTES), 3))
            text = f"---\ntitle: Depot {n}\n---\nMark mark{n}x.\n\nSee {links}.\n\n" + f"Größe {n} stays.\n" * 40
            (root / f"note-{n}.md").write_text(f"{text}\nThe last line.\n")
        self.check_notes()
        self.run("index")

    def run(self, *arguments):
        return json.loads(Command(self.root, arguments).wait().splitlines()[-1])

    def command(self, kind, number):
        serial, path = self.chance.randrange(10**9), self.paths[number]
        return {
            "index": ["index", *self.chance.choice([[], ["--rebuild"]])],
            "merge": ["merge", path, f"Crate{serial} holds part{serial}."],
            "mv": ["mv", path, f"{self.chance.choice(['', 'a/', 'a/b/'])}moved-{serial}.md"],
            "sleep": ["sleep", "--stage", self.chance.choice(["rem", "slow-wave", "recovery", "all"])],
            "watch": ["watch"],
        }[kind]

    def save(self, number):
        """As an editor does."""
        line, file = f"Saved {self.chance.randrange(10**9)} by hand.", self.root / self.paths[number]
        (self.root / ".saving").write_text(file.read_text().replace("The last line.", f"{line}\n\nThe last line."))
        (self.root / ".saving").replace(file)
        self.lines[number].add(line)

    def kill_one(self):
        kind, (first, second, third) = self.chance.choice(KINDS), self.chance.sample(range(NOTES), 3)
        self.save(third)
        by_count = kind != "watch" and self.chance.random() < 0.4
        victim = Command(self.root, self.command(kind, first), writes=by_count and self.chance.randint(1, 12))
        beside = [Command(self.root, ["search", "depot"])]
        if self.chance.random() < 0.5:
            beside.append(Command(self.root, self.command(self.chance.choice(["index", "merge", "sleep"]), second)))
        if kind == "watch":
            while '"ready"' not in victim.output and time.monotonic() < victim.started + 60:
                time.sleep(0.01)
            self.save(first)
        if not by_count:
            time.sleep(self.chance.uniform(0, self.seconds[kind]))
            victim.kill()
        for command in (victim, *beside):
            said = command.wait(-signal.SIGKILL, 1)
            assert command.code != 1 or "Another crag process is sleeping" in said, said
            assert '"outcome": "failed"' not in said, said
        self.counts[f"{kind} {'killed' if victim.code < 0 else 'ended first'}"] += 1
        self.seconds[kind] = (
            self.seconds[kind] * 1.05
            if victim.code < 0 and kind != "watch"
            else min(victim.seconds, self.seconds[kind])
        )
        self.check([victim, *beside])

    def fill_the_disk(self):
        kind, number = self.chance.choice(KINDS[:-1]), self.chance.randrange(NOTES)
        self.save(number)
        room, free = int(2 ** self.chance.uniform(10, 20)), shutil.disk_usage(self.root).free
        with tempfile.TemporaryFile(dir=self.root.parent) as ballast:
            if free < SMALL_DISK:
                with suppress(OSError):
                    os.posix_fallocate(ballast.fileno(), 0, free - room)
                room = None
            squeezed = Command(self.root, self.command(kind, number), room=room and room + 20_000)
            squeezed.wait(1)
            said = Command(self.root, ["search", f"mark{number}x"], room=room and room + 20_000).wait()
            assert f"Depot {number}" in said, said
        self.counts[f"full disk, {'refused' if squeezed.code else 'done'}"] += 1
        self.check([squeezed])

    def check(self, commands):
        for command in commands:
            if command.arguments[0] == "merge" and not command.code:
                number = next(n for n, path in self.paths.items() if path == command.arguments[1])
                self.lines[number].add(command.arguments[2])
        self.check_notes()
        number = self.chance.randrange(NOTES)
        self.run("set", self.paths[number], "round", str(self.counts.total()))
        self.check_notes()
        assert self.run("search", f"mark{number}x", "--mode", "keyword")["hits"][0]["path"] == self.paths[number]
        assert self.run("audit", "--verify")["entries"]
        assert not [problem for problem in self.run("check")["problems"] if "link" in problem["kind"]]
        for name in ("index.db", "memory.db"):
            with closing(sqlite3.connect(self.root / ".crag" / name)) as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], name

    def check_notes(self):
        """Each is there once, with every line that it has ever had."""
        self.paths = {}
        for file in (file for file in self.root.rglob("*.md") if file.name != "_index.md"):
            text = MAY_CHANGE.sub("", file.read_text())
            number = int(re.search(r"mark(\d+)x", text)[1])
            assert number not in self.paths and text.count("Größe") == 40, file
            assert not (lost := [line for line in self.lines.get(number, ()) if line not in text]), (file, lost)
            self.lines[number] = {line for line in text.splitlines() if not line.startswith("round:")}
            self.paths[number] = file.relative_to(self.root).as_posix()
        assert len(self.paths) == NOTES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads don't survive a fork
    for module in pkgutil.walk_packages(crag_cli.__path__, "crag_cli."):
        if not re.search(r"__main__|agents|engines|transformer", module.name):
            import_module(module.name)
    trial = Trial(arguments.folder.resolve() / f"vault-{arguments.seed}", arguments.seed)
    while sum(count for outcome, count in trial.counts.items() if "killed" in outcome) < arguments.kills:
        trial.fill_the_disk() if trial.counts.total() % 5 == 1 else trial.kill_one()
    print(json.dumps(dict(sorted(trial.counts.items()))))


if __name__ == "__main__":
    main()
