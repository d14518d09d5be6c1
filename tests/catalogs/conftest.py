import pytest

from tamiz.seismic.catalogs.reading import read_catalog


@pytest.fixture
def read(tmp_path):
    def read(*texts, **options):
        paths = [tmp_path / f"{i}.txt" for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return read_catalog(*paths, **options)

    return read
