"""Prints what rust-analyzer says of every method; see ../truth.go.

Usage: python3 ask_rust_analyzer.py DIR
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    dump = subprocess.run(["rust-analyzer", "lsif", str(root)], stdout=subprocess.PIPE, check=True).stdout
    vertices: dict[int, Any] = {}
    edges: dict[str, dict[int, list[int]]] = {}
    for item in map(json.loads, dump.splitlines()):
        if item["type"] == "vertex":
            vertices[item["id"]] = item
        else:
            edges.setdefault(item["label"], {}).setdefault(item["outV"], []).extend(item.get("inVs") or [item["inV"]])

    spots: dict[int, dict[str, Any]] = {}
    methods, files = [], []
    for document, ranges in edges["contains"].items():
        path = os.path.relpath(unquote(urlparse(vertices[document]["uri"]).path), root)
        if not path.startswith(".."):
            files.append(path)
            lines = (root / path).read_text().split("\n")
            for number in ranges:
                start, end = vertices[number]["start"], vertices[number]["end"]
                line = lines[start["line"]]
                spots[number] = {"path": path, "line": start["line"] + 1, "name": line[start["character"] : end["character"]]}
                if re.fullmatch(r"\s+.*\bfn |\s+fn ", line[: start["character"]]):
                    methods.append({**spots[number], "column": start["character"] + 1})

    places = []
    for number, spot in spots.items():
        results = [result for shared in edges["next"].get(number, []) for result in edges["textDocument/definition"].get(shared, [])]
        defined = [spots.get(target, {"path": "", "line": 0}) for result in results for target in edges["item"].get(result, [])]
        if not any(target is spot for target in defined):
            places.append({**spot, "targets": defined})
    json.dump({"files": files, "methods": methods, "places": places}, sys.stdout)


main()
