"""Make two training files of equal length, about the same problems, from an SFT export.

Usage: control.py EXPORT TUNED CONTROL

TUNED gets the export's examples of the problems that were solved in `full`. In place of
each, CONTROL gets its problem as a single turn.
"""

import json
import sys
from pathlib import Path


def main(export: Path, tuned: Path, control: Path) -> None:
    examples = [json.loads(line) for line in export.read_bytes().splitlines()]
    single_turn = {e["task_id"]: e for e in examples if e["kind"] == "full"}
    kept = [e for e in examples if e["task_id"] in single_turn]
    tuned.write_text("".join(json.dumps(e) + "\n" for e in kept))
    control.write_text("".join(json.dumps(single_turn[e["task_id"]]) + "\n" for e in kept))
    print(f"{len(kept)} examples of {len(single_turn)} problems in each")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
