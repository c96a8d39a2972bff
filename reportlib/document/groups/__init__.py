"""The parts of the section on groups."""
