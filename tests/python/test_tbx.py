"""A glossary, read by the library through which Weblate and other translation tools open TBX."""

from conftest import HARBOUR
from translate.storage.tbx import tbxfile

from mwu_index import Index


def test_translate_toolkit_reads_every_term(tmp_path):
    index = Index.build(HARBOUR, tmp_path / "i")
    for top in [0, 20]:
        units = index.extract(top=top)
        units.save(tmp_path / "terms.tbx")
        store = tbxfile.parsefile(str(tmp_path / "terms.tbx"))
        assert [term.source for term in store.units] == units.column("spelling")
    assert f"freq: {units[0].freq};" in store.units[0].getnotes()
