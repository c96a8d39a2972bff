"""One reader for each kind of file. `files.py` picks it."""
