"""Sizes past which input is refused. Each is well above what real data sets need."""

CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 16_000_000
NESTING = 16
CHOICES = 100
LABELS = 50
#: A JSON document or a workbook is held whole; the other formats stream.
WHOLE_FILE_BYTES = 512 * 2**20
#: From A1 to a sheet's farthest filled cell, which is all held, filled or not.
WORKBOOK_CELLS = 30_000_000
#: ConceptNet's dump, the largest file that whyfor is meant for, unpacks to about 10 GB.
UNPACKED_BYTES = 32 * 2**30
