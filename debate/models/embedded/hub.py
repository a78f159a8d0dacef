"""Getting a model from Hugging Face."""

import os
import re
import sys
from pathlib import Path

from huggingface_hub import errors, hf_hub_download, list_repo_files
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from debate.models.embedded.convert import check_supported, convert
from debate.protocol.errors import InputError, UnfinishedError

# Best first: the usual balance of size and quality, then its neighbours.
QUANTISATIONS = ("q4_k_m", "q5_k_m", "q4_k_s", "q4_0", "q6_k", "q8_0")
DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def obtain(repo: str, file: str | None, folder: Path) -> Path:
    """A GGUF file inside the folder: the named one, the repository's best, or a conversion."""
    try:
        files = [file] if file else list_repo_files(repo)
        print(f"Downloading {repo} from Hugging Face. This happens once.", file=sys.stderr)
        if chosen := file or choose_gguf(files):
            return _download(repo, chosen, folder)
        return _converted(repo, files, folder)
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise InputError(
                f"Hugging Face does not offer {repo}{f'/{file}' if file else ''} (status {status}); "
                "check the name, or set HF_TOKEN if the model is private or gated."
            ) from error
        raise UnfinishedError(f"Hugging Face answered {status} for {repo}; try again later.") from error
    except errors.HFValidationError as error:
        raise InputError(f"'{repo}' is not a valid repository name; write local/<owner>/<repo>.") from error
    except (httpx.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise UnfinishedError(
            f"Hugging Face could not be reached to download {repo}; connect once, "
            "or name a file that you have with --model local/<path to a .gguf>."
        ) from error


def choose_gguf(files: list[str]) -> str | None:
    """Passes over image projectors, and models that are split into several files."""
    whole = [name for name in files if name.endswith(".gguf") and not re.search(r"mmproj|-of-\d+", name)]
    preferred = (name for wanted in QUANTISATIONS for name in sorted(whole) if wanted in name.lower())
    return next(preferred, min(whole, default=None))


def _download(repo: str, file: str, folder: Path) -> Path:
    return Path(hf_hub_download(repo, file, local_dir=folder))


def _converted(repo: str, files: list[str], folder: Path) -> Path:
    shards = [name for name in files if re.fullmatch(r"model[\w-]*\.safetensors", name)]
    if not shards:
        raise InputError(f"{repo} holds no single-file GGUF and no safetensors; name a repository that does.")
    for name in DESCRIPTIONS:
        if name in files:
            _download(repo, name, folder)
    check_supported(folder, repo)
    for name in shards:
        _download(repo, name, folder)
    print(f"Converting {repo} for llama.cpp.", file=sys.stderr)
    target = folder / "converted.gguf"
    convert(folder, target, repo)
    with target.open("rb+") as written:
        os.fsync(written.fileno())
    return target
