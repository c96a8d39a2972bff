"""Charts as data, in `charts`, and how they are drawn, in `drawing`. Only the second loads matplotlib."""
