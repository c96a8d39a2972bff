"""One module a section: a function from the results to blocks."""
