"""Parquet files, whose size once decoded is measured before they are read."""

import pandas as pd
import pyarrow as pa
lazy import pyarrow.compute as pc
lazy from pyarrow.parquet import FileMetaData, ParquetFile

from tamiz.core.errors import InputError
from tamiz.tables.files import check_shape, check_size


def read_parquet(content: bytes) -> pd.DataFrame:
    try:
        file = ParquetFile(pa.BufferReader(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        _check_decoded_size(content, file.metadata)
        return file.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"the Parquet file is damaged ({error}). Save it again.") from None


def _check_decoded_size(content: bytes, about: FileMetaData) -> None:
    """A value that is stored once may fill millions of rows, so stored sizes say little."""
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_size(sum(group.total_byte_size for group in groups))
    size = 0
    texts: dict[str, bool] = {}
    for j in range(about.num_columns):
        column, chunks = about.schema.column(j), [group.column(j) for group in groups]
        size += sum(chunk.num_values for chunk in chunks) * max(column.length or 0, 8)
        if column.physical_type == "BYTE_ARRAY":
            texts[column.path] = any("DELTA" in "".join(chunk.encodings) for chunk in chunks)
    check_size(size)
    coded = [path for path, is_delta in texts.items() if not is_delta]
    file = ParquetFile(pa.BufferReader(content), metadata=about, read_dictionary=coded)
    for path, is_delta in texts.items():
        # Text that is stored as differences can be measured only by decoding a little at a time.
        for batch in file.iter_batches(256 if is_delta else 2**20, columns=[path]):
            size += sum(map(_text_size, batch.columns))
            check_size(size)


def _text_size(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray):
        lengths = pc.binary_length(array.dictionary).take(array.indices)
        return pc.sum(lengths).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_text_size, array.flatten()))
    return _text_size(array.values) if pa.types.is_nested(array.type) else array.nbytes
