"""The glossary's entries on the main table's measures, for a file that cannot open them as the page does."""

import re
from collections.abc import Iterator

from reportlib.document.blocks import Block, bold, bullets, paragraph
from reportlib.document.context import Context
from reportlib.document.glossary import GLOSSARY
from reportlib.document.picking import by_task
from reportlib.document.vocabulary import in_chosen_nouns


def guide(context: Context) -> Iterator[Block]:
    titles = [context.words.title(key) for models in by_task(context.labelled) for key in context.main_measures(models)]
    terms = [term for term in GLOSSARY if any(re.fullmatch(term.pattern, title) for title in [*titles, "Interval"])]
    if titles:
        yield bullets([paragraph(bold(f"{term.name}."), f" {in_chosen_nouns(term.meaning)}") for term in terms])
