"""Results to blocks of plain text. Each section is written once, for every format."""
