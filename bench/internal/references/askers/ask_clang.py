"""Prints what clang says of every function and method, and in C of every field; see ../truth.go.

Usage: python3 ask_clang.py DIR, where DIR holds compile_commands.json
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from clang.cindex import CursorKind, Index

USES = (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR, CursorKind.MEMBER_REF, CursorKind.OVERLOADED_DECL_REF)


def arguments(entry: dict[str, Any]) -> list[str]:
    """Keeps the options that change what a file means, and adds the compiler's own headers, which the wheel lacks."""
    kept = [word for word in entry.get("arguments") or shlex.split(entry["command"]) if word.startswith(("-I", "-D", "-std"))]
    return [*kept, "-isystem", subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip(), "-ferror-limit=0"]


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    declared: dict[str, dict[tuple[str, int], dict[str, Any]]] = {}  # by what the linker takes for one symbol
    uses: set[tuple[str, int, str, str]] = set()
    files = set()
    for entry in json.loads((root / "compile_commands.json").read_text()):
        os.chdir(entry["directory"])
        kinds = [CursorKind.FUNCTION_DECL, CursorKind.FIELD_DECL if entry["file"].endswith(".c") else CursorKind.CXX_METHOD]
        for top in Index.create().parse(entry["file"], arguments(entry)).cursor.get_children():
            path = os.path.relpath(os.path.abspath(top.location.file.name), root) if top.location.file else ".."
            if path.startswith(".."):
                continue
            files.add(path)
            lines = (root / path).read_bytes().split(b"\n")
            for node in top.walk_preorder():
                at, name = node.location, node.spelling
                if not name.isidentifier() or not 0 < at.line <= len(lines) or not lines[at.line - 1][at.column - 1 :].startswith(name.encode()):
                    continue  # a macro wrote it
                if node.kind in kinds:
                    declared.setdefault(node.get_usr(), {})[path, at.line] = {"path": path, "line": at.line, "column": at.column, "name": name}
                elif node.kind in USES:
                    uses.add((path, at.line, name, node.referenced.get_usr() if node.referenced else ""))
    places = [
        {"path": path, "line": line, "name": name, "targets": list(declared.get(usr, {}).values()) or [{"path": "", "line": 0}] * bool(usr)}
        for path, line, name, usr in uses
    ]
    json.dump({"files": list(files), "methods": [next(iter(spots.values())) for spots in declared.values()], "places": places}, sys.stdout)


main()
