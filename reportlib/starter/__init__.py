"""`reportlib init`: from prediction files to a commented config."""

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


def write_starter(
    paths: Sequence[Path], output: Path, encoding: str | None = None, sheet: str | None = None
) -> list[str]:
    """Returns the keys that were left blank."""
    if output.exists() or output.is_symlink():
        raise InputError(f"{output}: this file exists and is not overwritten. Name another with -o.")
    options = {key: value for key, value in (("encoding", encoding), ("sheet", sheet)) if value}
    checked = load_mapping({**options, "file": "-", "truth": "-", "features": "-"}).config
    files = [
        profile(path, Path(os.path.relpath(path, output.parent)).as_posix(), checked.encoding, sheet)
        for path in dict.fromkeys(paths)
    ]
    settings = [*(Setting(key, value) for key, value in options.items()), *guess(files)]
    header = f"# yaml-language-server: $schema={SCHEMA}\n# These are guesses from names and values. Check each one.\n"
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("x", encoding="utf-8") as file:
            file.write(header + as_yaml([Setting("title", "Classifier audit"), *settings]))
        if not (schema := output.with_name(SCHEMA)).exists():
            schema.write_text(json_schema(), "utf-8")
    except OSError as error:
        raise InputError(f"{output}: cannot be written: {error.strerror}. Name another place with -o.") from None
    return list(dict.fromkeys(blanks(settings)))
