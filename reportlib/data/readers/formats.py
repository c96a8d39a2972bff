"""Which reader a file needs; and, for a format that has none, its name and how to export it."""

import re
from collections.abc import Sequence
from pathlib import Path

from reportlib.errors import InputError

PARQUET = b"PAR1"
FEATHER = b"ARROW1"
ARROW_STREAM = b"\xff\xff\xff\xff"
ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also what a password makes of an xlsx file

# Any other name is delimited text.
SUFFIXES = {
    "columnar": (".parquet", ".pq", ".parq", ".feather", ".arrow", ".arrows", ".ipc"),
    "records": (".json", ".jsonl", ".ndjson"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
}

ARFF = "an ARFF file", "In Weka, open it in the Explorer and save it as CSV."
WEKA_TEXT = "Weka's plain text output", "Under More options, set Output predictions to CSV and give it an outputFile."
ORANGE = "an Orange table", "In Save Data, untick 'Add type annotations to header' and save it as CSV."
NOT_READ = {
    (".arff", ".xrff"): ARFF,
    (".dta",): ("a Stata file", "In Stata, run `export delimited using predictions.csv`."),
    (".sav", ".zsav", ".por"): ("an SPSS file", "In SPSS, choose File > Export > CSV Data."),
    (".sas7bdat", ".xpt"): ("a SAS file", "In SAS, run PROC EXPORT with DBMS=CSV."),
    (".rds", ".rdata", ".rda"): ("an R data file", 'In R, load it and run `write.csv(data, "predictions.csv")`.'),
    (".pkl", ".pickle", ".joblib"): ("a pickle", "Loading one can run code. Save the table as CSV or Parquet."),
    (".mat",): ("a MATLAB file", "In MATLAB, save the table as CSV with `writetable`."),
    (".h5", ".hdf5"): ("an HDF5 file", "Save the table as CSV or Parquet."),
    (".eval",): (
        "an Inspect log",
        "Run `inspect log convert FILE --to json --output-dir DIR`, and set `records: samples`.",
    ),
    (".orc",): ("an ORC file", "Save the table as Parquet."),
    (".avro",): ("an Avro file", "Save the table as Parquet."),
    (".zip", ".7z", ".tar", ".tgz", ".bz2", ".xz", ".zst"): ("an archive", "Unpack it first."),
}
NOT_READ_TEXT = {
    re.compile(r"\A(?>(?:\s*+%.*+)*)\s*+@relation\s", re.IGNORECASE): ARFF,
    re.compile(r"^ *inst#,? +actual,? +predicted", re.MULTILINE): WEKA_TEXT,
    re.compile(r"\Aversion https://git-lfs"): ("a Git LFS pointer", "Run `git lfs pull` to get the file itself."),
}
ORANGE_TYPES = {"continuous", "discrete", "string", "time", "c", "d", "s", "t"}
ORANGE_ROLES = {"class", "meta", "ignore", "weight"}


def reader_for(path: Path, name: str) -> str:
    """The key of its reader in `files.READERS`. Its first bytes count for more than its name."""
    if path.is_dir():
        return "columnar"
    suffix = Path(re.sub(r"\.gz$|(?<=\.parquet)\.(gzip|snappy|zstd)$", "", path.name.lower())).suffix
    for suffixes, kind in NOT_READ.items():
        if suffix in suffixes:
            raise _not_read(name, *kind)
    if suffix in (".npy", ".npz"):  # the latter begins as a workbook does
        return "arrays"
    with path.open("rb") as file:
        start = file.read(64)
    # A header may begin with PAR1 too, but in Parquet a control character follows.
    if start.startswith((PARQUET + b"\x15", FEATHER + b"\0", ARROW_STREAM)):
        return "columnar"
    if start.startswith((ZIP, OLD_OFFICE)):
        return "workbook"
    refuse_foreign_text(start.decode(errors="replace"), name)
    if not start:
        return "delimited"  # which says that it has no header and no rows
    if suffix in SUFFIXES["workbook"]:
        raise InputError(
            f"{name}: this is no workbook, despite its name. If Excel opens it, save it from there as xlsx or CSV."
        )
    return next((reader for reader, suffixes in SUFFIXES.items() if suffix in suffixes), "delimited")


def refuse_foreign_text(start: str, name: str) -> None:
    """Stop at text that begins as another program's own format does."""
    for pattern, kind in NOT_READ_TEXT.items():
        if pattern.search(start):
            raise _not_read(name, *kind)


def refuse_orange(under_header: Sequence[Sequence[str]], name: str) -> None:
    """Stop at Orange's two further header rows, of each column's type and role."""
    if len(under_header) < 2:
        return
    types, roles = ([cell.strip() for cell in row] for row in under_header[:2])
    # In place of its type, a discrete column may list its values, with spaces between.
    all_types = bool(types) and all(cell in ORANGE_TYPES or " " in cell for cell in types)
    role_words = {word for cell in roles for word in cell.split() if "=" not in word}
    if all_types and role_words <= ORANGE_ROLES and (role_words or "continuous" in types):
        raise _not_read(name, *ORANGE)


def _not_read(name: str, kind: str, advice: str) -> InputError:
    return InputError(f"{name}: this is {kind}, which is not read. {advice}")
