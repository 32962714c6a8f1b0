"""How a table was saved, so that a copy can be saved alike."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Dialect:
    """A review stores this as JSON, so every field is plain and has a default."""

    #: Only CSV and TSV have one.
    delimiter: str = ""
    #: The header's own cell, for each column that is called otherwise: a blank or a repeated one.
    headings: dict[str, str] = field(default_factory=dict)
    #: Whether a spreadsheet would need a byte-order mark to read a copy as it read the file.
    is_marked: bool = True
    line_end: str = "\r\n"
    #: The Arrow schemas of Parquet files, in base64.
    schemas: list[str] = field(default_factory=list)
    #: For each column of numbered labels, the names that the `datasets` library stored.
    class_names: dict[str, list[str]] = field(default_factory=dict)
    #: For each of Parquet's ordered categorical columns, its categories from first to last.
    orders: dict[str, list[str]] = field(default_factory=dict)
    #: A workbook's sheet.
    sheet: str = ""

    def spellings(self) -> dict[str, dict[str, str]]:
        """For each column of numbered labels, the name of each number. -1 is no label."""
        return {
            column: {"-1": ""} | {str(number): name for number, name in enumerate(names)}
            for column, names in self.class_names.items()
        }
