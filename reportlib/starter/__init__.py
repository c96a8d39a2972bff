"""`reportlib init`: from prediction files to a commented config.

`columns` describes each file, `survey` finds the truth, the ids and the models in them, and `guesses` turns that into
settings. The cases are listed in tables, so that a new one is a small function and a row:

- `layouts.LAYOUTS`: the ways in which a file holds a model's predictions.
- `repeats.REPEAT_CASES`: the ways in which it holds resampled or repeated predictions.
- `truth.TRUTH_CASES`: the ways in which the column with the real class stands out.
- `guesses.TOPICS`: the keys at the top of the config.
- `suggestions.SUGGESTIONS`: the keys that are only offered, as comments.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from reportlib.config.json_schema import json_schema
from reportlib.config.load import load_mapping
from reportlib.errors import InputError
from reportlib.starter.columns import profile
from reportlib.starter.guesses import guess
from reportlib.starter.settings import Setting, as_yaml, blanks

SCHEMA = "reportlib.schema.json"
HEADER = f"# yaml-language-server: $schema={SCHEMA}\n# These are guesses from names and values. Check each one.\n"


def write_starter(
    paths: Sequence[Path], output: Path, encoding: str | None = None, sheet: str | None = None
) -> list[str]:
    """Write a config for these files, with the JSON Schema beside it. Returns the keys that were left blank."""
    if output.exists() or output.is_symlink():
        raise InputError(f"{output}: this file exists and is not overwritten. Name another with -o.")
    options = {key: value for key, value in (("encoding", encoding), ("sheet", sheet)) if value}
    # The options are checked as a config's would be, in the smallest config that is valid.
    checked = load_mapping({**options, "file": "-", "truth": "-", "features": "-"}).config
    files = []
    for path in dict.fromkeys(paths):
        from_config = Path(os.path.relpath(path, output.parent)).as_posix()
        files.append(profile(path, from_config, checked.encoding, sheet))
    settings = [Setting("title", "Classifier audit")]
    settings += [Setting(key, value) for key, value in options.items()]
    settings += guess(files)
    _write(output, HEADER + as_yaml(settings))
    return list(dict.fromkeys(blanks(settings)))


def _write(output: Path, text: str) -> None:
    schema = output.with_name(SCHEMA)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
        if not schema.exists():
            schema.write_text(json_schema(), "utf-8")
    except OSError as error:
        raise InputError(f"{output}: cannot be written: {error.strerror}. Name another place with -o.") from None
