"""What a debate's input costs on a server that caches prefixes as providers say they do."""

import json
import os
import subprocess
import time
from pathlib import Path

from debate.models.gateway import litellm
from tests.conftest import COMMAND
from tests.provider import Text
from tests.scripts import MODELS, PATH, SOURCE, by_round

BYTES_PER_TOKEN = 4
# OpenAI and Gemini cache any shared prefix, in blocks.
BLOCK_TOKENS = 128
USUAL_MINIMUM_TOKENS = 1024


class PrefixCache:
    """An entry exists only once its reply is sent. Claude's covers just what is marked."""

    def __init__(self, script):
        self.script, self.entries, self.paid, self.first_round = script, [], 0.0, 0.0

    def __call__(self, request):
        prices = litellm().get_model_info(MODELS[request.route]) | litellm().model_cost.get(
            MODELS[request.route].partition("/")[2], {}
        )
        full, text = prices["input_cost_per_token"], request.text
        minimum = prices.get("prompt_cache_min_tokens") or USUAL_MINIMUM_TOKENS
        stored = self._marked(request) if request.route == "anthropic" else text
        hit = self._hit(request.route, stored)
        tokens, cacheable = len(text) // BYTES_PER_TOKEN, len(stored) // BYTES_PER_TOKEN
        hit, written = hit * (hit >= minimum), (cacheable - hit) * (cacheable >= minimum)
        self.paid += (
            hit * prices["cache_read_input_token_cost"]
            + written * (prices.get("cache_creation_input_token_cost") or full)
            + (tokens - hit - written) * full
        )
        self.first_round += tokens * full * (request.round == 0)
        time.sleep(1)
        self.entries.append((request.route, stored))
        return Text(json.dumps(self.script(request)), cached_tokens=hit)

    def _hit(self, route, stored):
        earlier = [text for owner, text in self.entries if owner == route]
        if route == "anthropic":
            return len(stored) // BYTES_PER_TOKEN * (stored in earlier)
        shared = max((len(os.path.commonprefix([stored, text])) for text in earlier), default=0)  # noqa: RUF071
        return shared // BYTES_PER_TOKEN // BLOCK_TOKENS * BLOCK_TOKENS

    @staticmethod
    def _marked(request):
        blocks = [block for message in request.body["messages"] for block in message["content"]]
        marked = [block["text"] for block in blocks if "cache_control" in block]
        return request.text[: request.text.index(marked[-1]) + len(marked[-1])] if marked else ""


def cost_share(provider, routes):
    """A 500-line file with one criterion disputed for two rounds, against three full-price first rounds."""
    filler = "".join(f"export const limit{n} = clamp(options.size, {n});\n" for n in range(490))
    Path(PATH).parent.mkdir(parents=True, exist_ok=True)
    Path(PATH).write_text(SOURCE + filler)
    provider.script = cache = PrefixCache(by_round((1, 4, 4), (2, 4, 4), (4, 4, 4)))
    models = [flag for route in routes for flag in ("--model", MODELS[route])]
    command = [*COMMAND, "evaluate", PATH, "--spec", "spec.yaml", "--api-base", provider.url, *models]
    subprocess.run(command, check=True, capture_output=True)
    assert len(cache.entries) == 9
    return cache.paid / (3 * cache.first_round)
