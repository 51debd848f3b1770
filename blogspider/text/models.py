"""Where the encoder's model is: in a folder that the user names, or in the model hub's cache."""

from pathlib import Path

from blogspider.config import Encoding

NO_MODEL = "none"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
PROBE_SECONDS = 5
# The default model knows both languages, but this one knows English far better, and is twice as fast.
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISIONS = {
    Encoding().model: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ENGLISH_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


class ModelUnavailable(Exception):
    """The message is the cause, as a clause."""


def for_english(model: str) -> str:
    """A model that the user names is the only one."""
    return ENGLISH_MODEL if model == Encoding().model else model


def local_folder(model: str) -> Path | None:
    """The model's files, if they are all on this machine. It never uses the network."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(model, name, revision=REVISIONS.get(model)) for name in FILES]
    except ValueError:  # It cannot be the name of a hub model.
        return None
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def download(model: str) -> Path:
    """Fetch the model into the hub's cache, which all homes share. A terminal shows the progress."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    revision = REVISIONS.get(model)
    try:
        # A download retries for half a minute, which every run without the hub would have to sit through.
        get_hf_file_metadata(hf_hub_url(model, FILES[-1], revision=revision), timeout=PROBE_SECONDS)
        paths = [hf_hub_download(model, name, revision=revision) for name in FILES]
    except Exception as error:  # The hub's client, its HTTP library and the disk each have their own.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelUnavailable(f"it is no folder, and could not be downloaded ({cause})") from error
    return Path(paths[0]).parent
