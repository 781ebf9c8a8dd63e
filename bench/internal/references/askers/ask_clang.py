"""Prints what clang says of every function and method, and in C of every field; see ../truth.go.

Usage: python3 ask_clang.py DIR, where DIR holds compile_commands.json
"""

import ctypes
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from clang.cindex import Cursor, CursorKind, Index, conf

USES = (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR, CursorKind.MEMBER_REF, CursorKind.OVERLOADED_DECL_REF)


def arguments(entry: dict[str, Any]) -> list[str]:
    """Keeps the options that change what a file means, and adds the compiler's own headers, which the wheel lacks."""
    kept = [word for word in entry.get("arguments") or shlex.split(entry["command"]) if word.startswith(("-I", "-D", "-std"))]
    return [*kept, "-isystem", subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip(), "-ferror-limit=0"]


def written_at(node: Cursor) -> tuple[int, int]:
    """Returns the line and column of a name, also in a macro's argument, for which the bindings give the macro's."""
    line, column = ctypes.c_uint(), ctypes.c_uint()
    conf.lib.clang_getFileLocation(node.location, None, ctypes.byref(line), ctypes.byref(column), None)
    return line.value, column.value


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    declared: dict[str, dict[tuple[str, int], dict[str, Any]]] = {}  # by what the linker takes for one symbol
    uses: set[tuple[str, int, str, str]] = set()
    files = set()
    for entry in json.loads((root / "compile_commands.json").read_text()):
        os.chdir(entry["directory"])
        kinds = [CursorKind.FUNCTION_DECL, CursorKind.FIELD_DECL if entry["file"].endswith(".c") else CursorKind.CXX_METHOD]
        wanted = {kind.value for kind in (*kinds, *USES)}
        for top in Index.create().parse(entry["file"], arguments(entry)).cursor.get_children():
            path = os.path.relpath(os.path.abspath(top.location.file.name), root) if top.location.file else ".."
            if path.startswith(".."):
                continue
            files.add(path)
            lines = (root / path).read_bytes().split(b"\n")
            for node in top.walk_preorder():
                if node._kind_id not in wanted:  # reading the kind fails for those that the bindings do not know
                    continue
                (line, column), name = written_at(node), node.spelling
                if not name.isidentifier() or not 0 < line <= len(lines) or not lines[line - 1][column - 1 :].startswith(name.encode()):
                    continue  # a macro wrote it
                if node.kind in kinds:
                    declared.setdefault(node.canonical.get_usr(), {})[path, line] = {"path": path, "line": line, "column": column, "name": name}
                else:
                    is_known = node.referenced and node.referenced.kind != CursorKind.OVERLOADED_DECL_REF
                    uses.add((path, line, name, node.referenced.canonical.get_usr() if is_known else ""))
    # clang drops a branch of an #if, and a statement that has an error. It cannot judge those.
    judged = {use[:3] for use in uses}
    for path in files:
        for line, text in enumerate((root / path).read_text(errors="replace").split("\n"), 1):
            uses.update((path, line, name, "") for name in re.findall(r"\w+", text) if (path, line, name) not in judged)
    places = [
        {"path": path, "line": line, "name": name, "targets": list(declared.get(usr, {}).values()) or [{"path": "", "line": 0}] * bool(usr)}
        for path, line, name, usr in uses
    ]
    json.dump({"files": list(files), "methods": [next(iter(spots.values())) for spots in declared.values()], "places": places}, sys.stdout)


main()
