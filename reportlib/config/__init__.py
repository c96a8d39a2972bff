"""YAML, or a mapping, to a validated config."""
