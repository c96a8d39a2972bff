"""A report as a notebook cell's output: plain HTML, which a sanitiser leaves whole, with all but its opening folded."""

from functools import partial
from typing import NamedTuple

from reportlib.config.schema import UNTITLED
from reportlib.document.blocks import Block, Document
from reportlib.writers.assets import Assets
from reportlib.writers.html_layout import by_heading
from reportlib.writers.html_pictures import picture_of


class TitledBlocks(NamedTuple):
    """The blocks under one main heading."""

    title: str
    blocks: list[Block]


def cell_output(document: Document, assets: Assets) -> str:
    """The first section and the first figure, then a fold for each other section."""
    sections = [
        TitledBlocks(heading.text if heading else "", blocks) for heading, blocks in by_heading(document.blocks)
    ]
    opening, folded = [block for section in sections[:2] for block in section.blocks], sections[2:]
    first_figure = next(iter(document.figures), None)
    for section in folded:
        if first_figure and first_figure in section.blocks:
            section.blocks.remove(first_figure)
            opening.append(first_figure)
    return assets.render(
        "html/notebook.html.j2",
        title="" if document.title == UNTITLED else document.title,
        opening=opening,
        folded=[section for section in folded if section.blocks],
        picture=partial(picture_of, assets),
    )
