"""Pin every stored tag and its fields for the tests. Read the difference before you commit it.

Usage: python scripts/pin_stored_fields.py
"""

from pathlib import Path

from tamiz.core.stored import declared_tags, record_tagged

records = map(record_tagged, sorted(declared_tags()))
lines = [" ".join([f"{r.tag}:", *sorted(r.parameters), *r.fitted]) + "\n" for r in records]
Path(__file__).parents[1].joinpath("tests/fixtures/stored-fields.txt").write_text("".join(lines))
