"""What a model costs, by arithmetic alone."""

import math

from attnlab.config import ACTIVE_EXPERTS, KERNEL, MAMBA_KERNEL, MAMBA_STATE, ModelConfig, RunConfig
from attnlab.model.counting import gate_count, parameter_count

_FLOAT = 4
_PYTORCH_ITSELF = 400 * 2**20
_BFLOAT16_KERNELS = 32 * 10**8  # a CPU keeps a kernel and its buffers for each shape of batch: measured on en-de


def forward_flops(model: ModelConfig, source: int, target: int, cached: int = 0) -> dict[str, int]:
    """Matrix-product FLOPs for one sentence pair, including masked scores. Training takes about three times this.

    `source` counts its EOS. The decoder reads `target` tokens after `cached` earlier ones.
    """
    rival = {"convolutional": _convolutional_work, "mamba": _mamba_work}.get(model.architecture, _recurrent_work)
    count = _transformer_work if model.is_transformer else rival
    encoder, decoder = count(model, source, target, cached)
    return {"encoder": 2 * encoder, "decoder": 2 * decoder, "output": 2 * target * model.d_model * model.vocab_size}


def _transformer_work(model: ModelConfig, source: int, target: int, cached: int) -> tuple[int, int]:
    d, d_k, d_v = model.d_model, model.key_width, model.value_width
    feed_forward = d * model.d_ff * (2 + model.feed_forward.endswith("glu"))
    if model.feed_forward == "experts":
        feed_forward = ACTIVE_EXPERTS * feed_forward + d * model.experts

    def attention(queries: int, new_keys: int, keys: int) -> int:
        projections = d * (d_k + d_v) * (queries * model.heads + new_keys * model.key_value_heads)
        return projections + model.heads * queries * (keys * (d_k + d_v) + d_k * d_k * (model.scoring == "bilinear"))

    def layer(new: int, seen: int) -> int:
        return attention(new, new, seen) + new * feed_forward

    if model.architecture == "decoder-only":
        return 0, model.layers * layer(target + (source - 1) * (not cached), source - 1 + cached + target)
    decoder = layer(target, cached + target) + attention(target, source * (not cached), source)
    return model.layers * layer(source, source), model.layers * decoder


def _recurrent_work(model: ModelConfig, source: int, target: int, _cached: int) -> tuple[int, int]:
    d, width, upper, attends = model.d_model, model.d_ff, model.layers - 1, model.architecture.endswith("attention")
    reading = gate_count(model) * width * (d + width // 2 + upper * (width + width // 2)) + attends * width * d
    writing = gate_count(model) * width * (d + 2 * width * model.layers) + (2 * width + d) * d
    return source * reading + width * width, target * (writing + attends * (width + d) * (d + source))


def _convolutional_work(model: ModelConfig, source: int, target: int, _cached: int) -> tuple[int, int]:
    there_and_back = 2 * model.d_model * model.d_ff
    each_token = model.layers * 2 * KERNEL * model.d_ff**2 + there_and_back
    return source * each_token, target * (each_token + model.layers * (there_and_back + 2 * source * model.d_model))


def _mamba_work(model: ModelConfig, source: int, target: int, cached: int) -> tuple[int, int]:
    """The scan is not a matrix product, so it is not counted."""
    each_channel = 3 * model.d_model + MAMBA_KERNEL + 2 * (model.step_rank + MAMBA_STATE)
    return 0, model.layers * model.d_ff * each_channel * (target + (source - 1) * (not cached))


def cache_bytes(model: ModelConfig, source: int, target: int) -> int:
    """The float32 size of one hypothesis's key–value cache (a key and a value per token), or of Mamba's state."""
    if model.architecture == "mamba":
        return _FLOAT * model.layers * model.d_ff * (MAMBA_STATE + MAMBA_KERNEL - 1)
    tokens = source + target - (model.architecture == "decoder-only")
    return (
        _FLOAT
        * model.is_transformer
        * model.layers
        * model.key_value_heads
        * (model.key_width + model.value_width)
        * tokens
    )


def training_bytes(config: RunConfig, ranks: int = 1) -> int:
    """Estimated peak training memory of one rank, without the corpus, on a device that shares the host's memory."""
    kernels = _BFLOAT16_KERNELS if config.train.precision == "bfloat16" else 0
    return device_bytes(config, ranks) + host_bytes(config) + kernels - _PYTORCH_ITSELF


def host_bytes(config: RunConfig) -> int:
    """Saving and averaging make seven copies of the weights (measured on base and big), all in host memory."""
    return _PYTORCH_ITSELF + _FLOAT * 7 * parameter_count(config.model)


def disk_bytes(config: RunConfig) -> int:
    """The checkpoints that a run keeps, plus room for the next checkpoint or the final model."""
    train = config.train
    kept = min(max(2, train.average), math.ceil(train.steps / train.checkpoint_every))
    return _FLOAT * 3 * parameter_count(config.model) * (kept + 1)


def device_bytes(config: RunConfig, ranks: int = 1) -> int:
    model, train = config.model, config.train
    state = (4 + (ranks > 1)) * parameter_count(model)  # weights, gradients, two moments, and what ranks exchange
    attention = 2 * model.heads * (model.key_width + model.value_width) + 3 * model.d_model
    if model.scoring == "additive":  # one vector per key, assuming at most 64 keys per sentence
        attention += model.heads * model.key_width * min(config.data.max_tokens, 64)
    feed_forward = model.d_ff * (1 if model.feed_forward == "relu" else 4) + 3 * model.d_model
    rival = model.d_ff * (24 + 4 * MAMBA_STATE * (model.architecture == "mamba"))
    kept_for_backward = model.layers * (3 * attention + 2 * feed_forward if model.is_transformer else rival)
    tokens_at_once = train.batch_tokens * (2 if train.consistency else 1) // max(train.accumulate, ranks)
    return _PYTORCH_ITSELF + _FLOAT * (state + kept_for_backward * tokens_at_once)
