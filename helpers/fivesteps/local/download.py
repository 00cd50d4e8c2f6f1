"""The default model, fetched into Hugging Face's usual cache."""

import hashlib
from pathlib import Path

from fivesteps.local import LocalModelError

NAME = "SmolLM3-3B-Q8_0"
REPOSITORY = "ggml-org/SmolLM3-3B-GGUF"
FILE = "SmolLM3-Q8_0.gguf"
SIZE = 3_275_574_624  # bytes; known here so that nothing is sent before the user agrees


def cached() -> Path | None:
    """The model's file, if it has been fetched. This uses no network."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, FILE)
    return Path(found) if isinstance(found, str) else None


def check_room() -> None:
    """Raise unless there is disk for what is left to fetch, and memory to run it."""
    from fivesteps.local import resources

    fetched = max((part.stat().st_size for part in _folder().glob("*.part")), default=0)
    resources.check_memory(SIZE)
    resources.check_disk(_folder(), SIZE - fetched)


def fetch() -> Path:
    """Download the model with a progress bar, from wherever an earlier try stopped."""
    import httpx
    import httpx2
    from filelock import FileLock

    try:
        _folder().mkdir(parents=True, exist_ok=True)
        with FileLock(_folder() / "download.lock"):  # a second kernel waits, and then finds the file
            return cached() or _download()
    except (OSError, httpx.HTTPError, httpx2.HTTPError) as error:  # the hub library has used both
        reason = str(error).strip().partition("\n")[0]
        raise LocalModelError(
            f"Could not download {REPOSITORY} ({reason}). `fivesteps model get` carries on from where this "
            "stopped. With no network, set FIVESTEPS_LOCAL_MODEL to a GGUF file."
        ) from error


def _download() -> Path:
    """`hf_hub_download` throws a cut download away, so this uses its parts, and its layout for the cache."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.file_download import http_get

    remote = get_hf_file_metadata(hf_hub_url(REPOSITORY, FILE))
    checksum, commit = remote.etag or "", remote.commit_hash or ""  # a large file's ETag is its SHA-256
    if not (checksum.isalnum() and commit.isalnum()):
        raise OSError("the reply is not Hugging Face's: this network may want you to sign in")
    part = _folder() / f"{checksum}.part"
    with part.open("ab") as file:
        http_get(
            remote.location, file, resume_size=file.tell(), expected_size=remote.size, displayed_filename=NAME
        )
    with part.open("rb") as file:
        is_whole = hashlib.file_digest(file, "sha256").hexdigest() == checksum
    if not is_whole:
        part.unlink()
        raise LocalModelError("The download was damaged, and is deleted. Run `fivesteps model get` again.")

    model, branch = _folder() / "snapshots" / commit / FILE, _folder() / "refs" / "main"
    model.parent.mkdir(parents=True, exist_ok=True)
    branch.parent.mkdir(exist_ok=True)
    branch.write_text(commit, encoding="utf-8")
    return part.replace(model)


def _folder() -> Path:
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    return Path(constants.HF_HUB_CACHE) / repo_folder_name(repo_id=REPOSITORY, repo_type="model")
