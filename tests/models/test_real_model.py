"""With the real model, which is downloaded on first use."""

from crag_cli.config import load_settings
from crag_cli.workspace import load_embedder


def test_the_example_vault_is_searched_by_meaning(process):
    process("init", "--example")
    result = process("search", "how do I bake bread?", "--mode", "semantic", "--json").json
    assert (result["hits"][0]["path"], result["good_match"]) == ("life/home/sourdough.md", True)
    assert process("search", "medieval falconry techniques").out.startswith("There is no good match")


def test_no_text_falls_outside_every_window(open_vault, root, found):
    filler = "ba di ko zu 17 %. " * 90
    vault = open_vault({"a.md": f"# Notes\n\n{filler} My puppy barks at the postman and chews bones.", "b.md": filler})
    vault.index()
    assert found(vault, "dog behaviour", mode="semantic")[0] == "a.md"
    windows = load_embedder(load_settings(root).embedding, root, download=True).windows("title\n" + "word " * 1000)
    assert max(map(len, windows)) <= 254
    assert sum(len(window) - 1 for window in windows) == 1000


def test_without_a_model_or_a_network_search_is_by_keyword_and_says_why(process, write, tmp_path):
    write({"a.md": "kiln"})
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    indexed = process("index", **offline)
    assert indexed.code == 0
    assert "can't be downloaded" in indexed.err
    result = process("search", "kiln", "--mode", "semantic", "--json", **offline).json
    assert (result["mode"], result["hits"][0]["path"]) == ("keyword", "a.md")
    assert "is not downloaded" in result["warnings"][0]


def test_a_damaged_model_is_named(open_vault):
    files = {"a.md": "kiln", ".model/tokenizer.json": "{", ".model/onnx/model_quantized.onnx": "junk"}
    result = open_vault(files, "embedding.model = '.model'").search("kiln")
    assert len(result.hits) == 1
    assert "can't be loaded" in result.warnings[0]
