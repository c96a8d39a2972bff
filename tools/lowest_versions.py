"""Print each declared lower bound as a pin, for `make test-lowest`."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in (*project["dependencies"], *extras["pdf"], *extras["docx"]):
    print(requirement.replace(">=", "=="))
