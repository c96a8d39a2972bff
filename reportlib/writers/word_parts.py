"""What Word's text and its tables share."""

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm

TEXT_WIDTH = Mm(166)  # A4, less the margins
TABLE_TEXT_SIZE = 9.5  # points
ALIGNMENTS = {"left": WD_ALIGN_PARAGRAPH.LEFT, "center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}


def element(tag: str, **attributes: object) -> BaseOxmlElement:
    """An element of WordprocessingML, for what python-docx has no method for."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
