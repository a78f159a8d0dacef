"""Getting a model from Hugging Face, and converting Llama-architecture safetensors to one GGUF file."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (importing it teaches numpy bfloat16)
import numpy as np
from huggingface_hub import errors, hf_hub_download, list_repo_files
from huggingface_hub.utils import httpx, silent_tqdm  # type: ignore[attr-defined]
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from debate.models import host
from debate.protocol.errors import InputError, UnfinishedError

# Best first: the usual balance of size and quality, then its neighbours.
PREFERRED_FORMATS = ("q4_k_m", "q5_k_m", "q4_k_s", "q4_0", "q6_k", "q8_0")
DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
QUANTISATION = gguf.GGMLQuantizationType.Q8_0
BLOCK_SIZE = gguf.GGML_QUANT_SIZES[QUANTISATION][0]
CURE = "name a GGUF edition of the model instead"


@contextmanager
def _library_logs() -> Iterator[None]:
    """Unless downloads are shown, these libraries' warnings go only to the host's own log handlers."""
    names = [] if host.tuning.show_downloads else ["huggingface_hub", "gguf"]
    handlers = {logger: logger.handlers for logger in map(logging.getLogger, names)}
    for logger in handlers:
        logger.handlers = [logging.NullHandler()]
    try:
        yield
    finally:
        for logger, before in handlers.items():
            logger.handlers = before


@_library_logs()
def obtain(repo: str, file: str | None, folder: Path) -> Path:
    """A GGUF file inside the folder: the named one, the repository's best, or a conversion."""
    try:
        files = [file] if file else list_repo_files(repo)
        _say(f"Downloading {repo} from Hugging Face. This happens once.")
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
            f"Hugging Face could not be reached to download {repo}; check the network, "
            "or name a file that you have with --model local/<path to a .gguf>."
        ) from error


def choose_gguf(files: list[str]) -> str | None:
    """Passes over image projectors, and models that are split into several files."""
    whole = [name for name in files if name.endswith(".gguf") and not re.search(r"mmproj|-of-\d+", name)]
    preferred = (name for wanted in PREFERRED_FORMATS for name in sorted(whole) if wanted in name.lower())
    return next(preferred, min(whole, default=None))


def _download(repo: str, file: str, folder: Path) -> Path:
    bar: Any = None if host.tuning.show_downloads else silent_tqdm
    return Path(hf_hub_download(repo, file, local_dir=folder, tqdm_class=bar))


def _say(text: str) -> None:
    if host.tuning.show_downloads:
        print(text, file=sys.stderr)


def _converted(repo: str, files: list[str], folder: Path) -> Path:
    shards = [name for name in files if re.fullmatch(r"model[\w-]*\.safetensors", name)]
    if not shards:
        raise InputError(f"{repo} holds no single-file GGUF and no safetensors; name a repository that does.")
    for name in DESCRIPTIONS:
        if name in files:
            _download(repo, name, folder)
    _check_supported(folder, repo)
    for name in shards:
        _download(repo, name, folder)
    _say(f"Converting {repo} for llama.cpp.")
    target = folder / "converted.gguf"
    _convert(folder, target, repo)
    with target.open("rb+") as written:
        os.fsync(written.fileno())
    return target


def _check_supported(folder: Path, name: str) -> None:
    """Needs only the JSON files, so a model can be refused before its weights are downloaded."""
    try:
        config, tokenizer = _read(folder / "config.json"), _read(folder / "tokenizer.json")
    except (FileNotFoundError, ValueError):
        raise InputError(f"{name} lacks a readable config.json or tokenizer.json; {CURE}.") from None
    if config.get("model_type") != "llama":
        raise InputError(
            f"{name} has the architecture '{config.get('model_type')}', and only Llama is converted; {CURE}."
        )
    if any(config.get(key) for key in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")):
        raise InputError(f"{name} is a variant of Llama that cannot be converted; {CURE}.")
    # llama.cpp knows pre-tokenizers by name, and a wrong name would quietly garble every prompt.
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if [step.get("type") for step in steps] != ["Digits", "ByteLevel"]:
        raise InputError(f"{name} has a tokenizer unlike SmolLM's, the only kind that is converted; {CURE}.")


def _convert(folder: Path, target: Path, name: str) -> None:
    _check_supported(folder, name)
    config = _read(folder / "config.json")
    # Tensors wait on disk, so memory does not grow with the model.
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    try:
        writer.add_name(name)
        _add_shape(writer, config)
        _add_vocabulary(writer, folder, config["vocab_size"])
        for shard in sorted(folder.glob("*.safetensors")):
            _add_tensors(writer, shard, config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    except (KeyError, ValueError, SafetensorError) as error:
        raise InputError(f"{name} could not be converted ({error!r}); {CURE}.") from error
    finally:
        writer.close()


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def _key_heads(config: dict[str, Any]) -> int:
    return int(config.get("num_key_value_heads") or config["num_attention_heads"])


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(_key_heads(config))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    tokens = {number: (f"[PAD{number}]", gguf.TokenType.UNUSED) for number in range(size)}
    tokens |= {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _ in tokens.values()])
    writer.add_token_types([kind for _, kind in tokens.values()])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, shard: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(shard, "numpy") as file:
        sources = sorted(file.keys())
    for source in sources:
        # Opened afresh for each tensor: the pages of a mapped file count as memory until it is closed.
        with safe_open(shard, "numpy") as file:
            tensor = file.get_tensor(source).astype(np.float32)
        if source.endswith("q_proj.weight"):
            tensor = _interleave(tensor, config["num_attention_heads"])
        elif source.endswith("k_proj.weight"):
            tensor = _interleave(tensor, _key_heads(config))
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None:
            raise KeyError(source)
        if tensor.ndim == 2 and tensor.shape[1] % BLOCK_SIZE == 0:
            writer.add_tensor(name, gguf.quants.quantize(tensor, QUANTISATION), raw_dtype=QUANTISATION)
        else:
            writer.add_tensor(name, tensor)


def _interleave(tensor: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Hugging Face rotates the two halves of a head against each other; llama.cpp rotates neighbours."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
