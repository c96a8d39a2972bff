"""One module a section, each with a function from the context to blocks. `assemble` lists them.

A section picks records and hands them to `tables`, `forests`, `breakdowns` or `plots`. It works on whatever results
there are: one data set is a grid of one, and a task differs only in its profile.
"""
