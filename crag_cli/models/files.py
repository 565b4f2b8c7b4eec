"""Finding a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import os
from pathlib import Path

from crag_cli.models.embedder import ModelUnavailableError


def model_files(model: str, names: list[str], base: Path, *, download: bool) -> list[Path]:
    """`model` is a folder, absolute or under `base`, or else the name of a Hugging Face repository."""
    folder = base / os.path.expanduser(model)
    if folder.is_dir() or model.startswith(("/", "~", ".")):
        for name in names:
            if not (folder / name).is_file():
                hint = "Correct embedding.model and embedding.file in .crag/config.toml."
                raise ModelUnavailableError(f"The embedding model has no file {folder / name}.", hint)
        return [folder / name for name in names]
    if cached := _cached(model, names):
        return cached
    if not download:
        raise ModelUnavailableError(f"The embedding model {model} is not downloaded.", "Run `crag index` online.")
    return _download(model, names)


def _cached(model: str, names: list[str]) -> list[Path]:
    """Reads the cache's layout directly: importing the hub client would cost more than a search."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{caches}/huggingface"
    hub = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    repository = Path(os.path.expandvars(os.path.expanduser(hub)), "models--" + model.replace("/", "--"))
    try:
        revision = (repository / "refs/main").read_text(encoding="ascii").strip()
    except (OSError, ValueError):
        return []
    paths = [repository / "snapshots" / revision / name for name in names]
    return paths if all(path.is_file() for path in paths) else []


def _download(model: str, names: list[str]) -> list[Path]:
    import logging

    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return [Path(hf_hub_download(model, name)) for name in names]
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        cause = "the hub can't be reached" if isinstance(error, FileNotFoundError) else _first_line(error)
        hint = "Run `crag index` again when online, or set embedding.model to a folder that holds the model."
        raise ModelUnavailableError(f"The embedding model {model} can't be downloaded: {cause}.", hint) from error


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
