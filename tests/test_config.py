import pytest

from crag_cli import CragError, Vault


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("[search]\nfuzion = 'rrf'", "search.fuzion is not a setting. Did you mean search.fusion?"),
        ("fusion = 'rrf'", "Did you mean search.fusion?"),
        ("[listings]\nenabled = 'no'", "listings.enabled must be true or false"),
        ("[search]\nrrf_k = true", "search.rrf_k must be a whole number"),
        ("[search.weights]\nnames = nan", "search.weights.names must be a number"),
        ("[notes]\nignore = 'tmp/'", "notes.ignore must be a list"),
        ("[hemispheres]\nJournal = 'private'", "hemispheres.Journal must be one of"),
        ("listings = false", "listings must be a table"),
        ("state_dir = ''", "state_dir must be text"),
        ("[chunks]\noverlap = 1900", "chunks.overlap must be at most"),
        ("\n[search", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(make, config, named):
    with pytest.raises(CragError) as raised:
        make(config=config)
    assert named in str(raised.value)


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_config_is_read_as_editors_save_it(make, codec):
    vault = make({"Café/a.md": "kiln"}, '[hemispheres]\r\n"Café" = "life"\r\n'.encode(codec))
    assert vault.show("a").hemisphere == "life"


def test_state_dir_moves_the_databases(make, root, tmp_path):
    make({"a.md": "kiln"}, f"state_dir = '{tmp_path / 'state'}'").index()
    assert (tmp_path / "state/index.db").exists()
    assert not list(root.rglob("*.db"))


def test_an_empty_vault_path_is_not_the_working_folder(root, monkeypatch):
    monkeypatch.chdir(root)
    with pytest.raises(CragError, match="empty"):
        Vault.open("")
    monkeypatch.setenv("CRAG_VAULT", "")
    with pytest.raises(CragError, match="empty"):
        Vault.open()
