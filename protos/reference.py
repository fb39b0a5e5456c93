"""Writes docs/interfaces/api.md from the comments of the protos. With --check, fails if that file is not current."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "interfaces" / "api.md"

HEAD = """# API reference

Generated from the comments in `protos/src/main/proto` by `python protos/reference.py`; edit those.
[clients.md](clients.md) shows how to call it. Every server also offers `google.longrunning.Operations`, gRPC health
and reflection.
"""

COLUMNS = {
    "service": ["RPC", "Request", "Response", "Right", "What it does"],
    "message": ["Field", "Type", "Meaning"],
    "enum": ["Value", "Meaning"],
}
OPENS = re.compile(r"(service|message|enum|oneof|extend) ([\w.]+) \{(\})?")
RPC = re.compile(r"rpc (\w+)\((.+?)\) returns \((.+?)\)(;| \{)")
FIELD = re.compile(r"(.+ )?(\w+) = \d+( \[.*\])?;")
RESULT = re.compile(r'response_type: "(.+)"')
RIGHT = re.compile(r"option \(orrery.type.v1.right\) = RIGHT_(\w+);")
IGNORED = re.compile(r"(syntax|import|option|reserved) .*|metadata_type: .*|\};|")


@dataclass
class Block:
    kind: str
    name: str
    comment: str = ""
    rows: list[list[str]] = field(default_factory=list)


def read(path: Path) -> list[Block]:
    """A file's services, messages and enums, under full names. It expects one statement on a line."""
    blocks: list[Block] = []
    nest: list[Block] = []
    comment: list[str] = []
    for number, line in enumerate(map(str.strip, path.read_text().splitlines()), 1):
        if line.startswith("//"):
            comment.append(line[2:].strip())
            continue
        said, comment = " ".join(comment), []
        if line.startswith("package "):
            nest.append(Block("package", line[len("package ") : -1]))
        elif line == "}":
            nest.pop()
        elif found := OPENS.fullmatch(line):
            block = Block(found[1], found[2] if found[1] == "oneof" else f"{nest[-1].name}.{found[2]}", said)
            blocks += [] if block.kind in ("oneof", "extend") else [block]
            nest += [] if found[3] else [block]
        elif found := RPC.fullmatch(line):
            nest[-1].rows.append([f"`{found[1]}`", found[2], found[3], "write", said])
            nest += [Block("rpc", found[1])] if found[4] != ";" else []
        elif found := RESULT.fullmatch(line):
            nest[-2].rows[-1][2] += f" of {found[1]}"
        elif found := RIGHT.fullmatch(line):
            nest[-2].rows[-1][3] = found[1].lower()
        elif IGNORED.fullmatch(line):
            continue
        elif found := FIELD.fullmatch(line):
            choice = nest[-1].kind == "oneof"
            name = f"`{found[2]}`" + (f" (one of `{nest[-1].name}`)" if choice else "")
            nest[-2 if choice else -1].rows.append([name, *([found[1].strip()] if found[1] else []), said])
        else:
            sys.exit(f"{path}:{number}: cannot read this line. Put each statement on a line of its own.")
    return blocks


def link(name: str, text: str) -> str:
    return f"[{text}](#{name.replace('.', '').lower()})"


def linked(types: str, scope: str, known: set[str]) -> str:
    """Links each type's name, which is looked up from the innermost scope outwards."""

    def resolve(word: re.Match[str]) -> str:
        parts = scope.split(".")
        candidates = (".".join([*parts[:depth], word[0]]) for depth in range(len(parts), -1, -1))
        name = next((each for each in candidates if each in known), None)
        return link(name, word[0].split(".")[-1]) if name else word[0].removeprefix("google.longrunning.")

    return re.sub(r"[\w.]+", resolve, types).replace("<", "&lt;")


def page() -> str:
    blocks = [block for path in sorted((ROOT / "protos/src/main/proto").rglob("*.proto")) for block in read(path)]
    known = {block.name for block in blocks}
    services = [block for block in blocks if block.kind == "service"]
    lines = [HEAD, "| Service | What it is for |", "|---|---|"]
    lines += [f"| {link(each.name, each.name)} | {each.comment.partition('. ')[0].rstrip('.')} |" for each in services]
    for title, part in ("Services", services), ("Messages and enums", [b for b in blocks if b.kind != "service"]):
        lines += ["", f"## {title}"]
        for block in part:
            lines += ["", f"### {block.name}", "", block.comment]
            if block.rows:
                lines += ["", f"| {' | '.join(COLUMNS[block.kind])} |", "|---" * len(COLUMNS[block.kind]) + "|"]
            for name, *types, meaning in block.rows:
                cells = [name, *(linked(each, block.name, known) for each in types), meaning.replace("|", "\\|")]
                lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if not sys.argv[1:]:
        PAGE.write_text(page())
    elif sys.argv[1:] != ["--check"]:
        sys.exit(__doc__)
    elif not PAGE.exists() or PAGE.read_text() != page():
        sys.exit("docs/interfaces/api.md is not current. Run: python protos/reference.py")
