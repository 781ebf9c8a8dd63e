"""Prints what pyright says of a sample of methods; see ../truth.go.

Usage: python3 ask_pyright.py DIR COUNT
"""

import ast
import hashlib
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse


class Server:
    """A client of pyright's language server."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.process = subprocess.Popen(["pyright-langserver", "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.last_id = 0
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self.ask("initialize", {"processId": os.getpid(), "rootUri": root.as_uri(), "workspaceFolders": folders, "capabilities": {}})
        self.send({"method": "initialized", "params": {}})
        self.send({"method": "workspace/didChangeConfiguration", "params": {"settings": {"python": {"analysis": {"autoSearchPaths": True}}}}})

    def send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        assert self.process.stdout
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while True:
            size = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            reply = json.loads(self.process.stdout.read(size))
            if "method" not in reply:
                return reply.get("result")
            if "id" in reply:
                self.send({"id": reply["id"], "result": None})

    def open(self, path: str) -> None:
        file = self.root / path
        document = {"uri": file.as_uri(), "languageId": "python", "version": 1, "text": file.read_text(errors="replace")}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def declarations(self, path: str, line: int, character: int) -> list[dict[str, Any]]:
        position = {"textDocument": {"uri": (self.root / path).as_uri()}, "position": {"line": line - 1, "character": character}}
        return [
            {"path": os.path.relpath(unquote(urlparse(found["uri"]).path), self.root), "line": found["range"]["start"]["line"] + 1}
            for found in self.ask("textDocument/definition", position) or []
        ]


def methods_in(path: str, tree: ast.Module, lines: list[bytes]) -> Iterator[dict[str, Any]]:
    """Yields each method but the special ones. Of overloads and setters, the first stands for all."""
    for owner in ast.walk(tree):
        seen = set()
        for node in owner.body if isinstance(owner, ast.ClassDef) else []:
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and not node.name.endswith("__") and node.name not in seen:
                seen.add(node.name)
                column = lines[node.lineno - 1].find(b"def ") + len(b"def ") + 1
                yield {"path": path, "line": node.lineno, "column": column, "name": node.name}


def main() -> None:
    root, count = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    parsed = {}
    for file in sorted(root.rglob("*.py")):
        relative = file.relative_to(root)
        if not any(part.startswith(".") for part in relative.parts):
            try:
                parsed[relative.as_posix()] = (ast.parse(file.read_bytes()), file.read_bytes().splitlines())
            except (SyntaxError, ValueError):
                continue
    every = [method for path, (tree, lines) in parsed.items() for method in methods_in(path, tree, lines)]
    named = Counter(method["name"] for method in every)
    shared = [method for method in every if named[method["name"]] > 1]
    methods = sorted(shared, key=lambda m: hashlib.sha256(f"{m['path']}:{m['line']}".encode()).digest())[:count]

    wanted, places, server = {method["name"] for method in methods}, [], Server(root)
    for path, (tree, lines) in parsed.items():
        server.open(path)
        for node in ast.walk(tree):
            if isinstance(node, (ast.Attribute, ast.Name)) and node.end_lineno:
                name = node.attr if isinstance(node, ast.Attribute) else node.id
                if name in wanted:
                    before = lines[node.end_lineno - 1][: node.end_col_offset].decode(errors="replace")
                    targets = server.declarations(path, node.end_lineno, len(before.encode("utf-16-le")) // 2 - 1)
                    places.append({"path": path, "line": node.end_lineno, "name": name, "targets": targets})
        server.send({"method": "textDocument/didClose", "params": {"textDocument": {"uri": (root / path).as_uri()}}})
    server.process.terminate()
    json.dump({"is_sample": True, "files": list(parsed), "methods": methods, "places": places}, sys.stdout)


main()
