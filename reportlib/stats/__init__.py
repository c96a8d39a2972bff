"""Arrays to numbers. Nothing here reads files or knows the config."""
