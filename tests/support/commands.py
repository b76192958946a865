import json
from dataclasses import dataclass

from click.testing import CliRunner

from pixelproof.cli.main import main


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Command:
    def __call__(self, *arguments, as_json=True):
        words = [*map(str, arguments), *(["--json"] if as_json else [])]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        return Finished(result.exit_code, result.stdout, result.stderr)
