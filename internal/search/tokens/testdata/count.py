"""Writes counts.json: the real token counts of samples.txt. Needs tiktoken."""

import json
import re
from pathlib import Path

import tiktoken

here = Path(__file__).parent
parts = re.split(r"^-- (.+) --\n", (here / "samples.txt").read_text("utf-8"), flags=re.MULTILINE)[1:]
encodings = [tiktoken.get_encoding(name) for name in ("o200k_base", "cl100k_base")]
counts = {
    name: {"bytes": len(text.encode())} | {e.name: len(e.encode_ordinary(text)) for e in encodings}
    for name, text in zip(parts[::2], parts[1::2], strict=True)
}
lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(count)}" for name, count in counts.items())
(here / "counts.json").write_text("{\n" + lines + "\n}\n")
