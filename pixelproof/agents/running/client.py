"""The `pixelproof` command on the agent's PATH. It passes the request to `check_server`, outside the confinement.

It runs as a script, with the standard library alone.
"""

import argparse
import json
import os
import sys
import time
import uuid
from pathlib import Path


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(prog="pixelproof", description="Check a world in your workspace.")
    commands = main.add_subparsers(dest="command", required=True)
    for name, purpose, options in (
        ("verify", "Run every check.", ("seed", "difficulty")),
        ("replay", "Compare the two programs on 200 fresh scenes.", ("seed", "difficulty", "scenes")),
        ("sample", "Save six scenes as images, and print their answers.", ("seed", "difficulty", "scenes")),
        ("pattern", "Measure where in the image the answer lies.", ()),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.add_argument("folder", nargs="?", help="Default: submission.")
        command.add_argument("--json", action="store_true")
        for option in options:
            command.add_argument(f"--{option}", type=int)
    return main


def main(desk: Path, arguments: list[str]) -> int:
    request = vars(parser().parse_args(arguments))
    request.update(id=uuid.uuid4().hex, pid=os.getpid())
    if request["folder"]:
        request["folder"] = str(Path(request["folder"]).resolve())
    (desk / "requests").write_text(json.dumps(request) + "\n")
    while not (file := desk / f"{request['id']}.json").exists():
        time.sleep(0.03)
    reply = json.loads(file.read_bytes())
    print(reply["text"], file=sys.stderr if reply["exit_code"] == 2 else sys.stdout)
    return int(reply["exit_code"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
