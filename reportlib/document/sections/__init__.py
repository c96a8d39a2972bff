"""One module a section: a function of the module's name, from the context to blocks.

That function chooses the models. The builders beneath it take them as an argument: a `*_chart` is the bare chart, a
`*_figure` adds the caption and alt text, and a `*_table` puts `*_row` or `*_rows` under a header.
"""
