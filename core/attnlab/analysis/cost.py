"""What a model costs, by arithmetic alone."""

from attnlab.config import ModelConfig, RunConfig

_FLOAT = 4
_PYTORCH_ITSELF = 400 * 2**20


def parameter_count(model: ModelConfig) -> int:
    d_model, keys, values = model.d_model, model.heads * model.key_width, model.heads * model.value_width
    norm = 2 * d_model
    attention = (d_model + 1) * (2 * keys + values) + (values + 1) * d_model + norm
    feed_forward = (d_model + 1) * model.d_ff + (model.d_ff + 1) * d_model + norm
    closing_norms = 2 * norm * (model.connection == "pre-norm")
    return model.vocab_size * d_model + model.layers * (3 * attention + 2 * feed_forward) + closing_norms


def training_bytes(config: RunConfig, ranks: int = 1) -> int:
    """An estimate of the peak memory of one rank's training, without the corpus."""
    model, train = config.model, config.train
    # Weights, gradients and two moments, and the copies that saving and averaging make: measured on base and big.
    state = 11 * parameter_count(model)
    attention = 2 * model.heads * (model.key_width + model.value_width) + 3 * model.d_model
    feed_forward = model.d_ff + 3 * model.d_model
    kept_for_backward = model.layers * (3 * attention + 2 * feed_forward)
    tokens_at_once = train.batch_tokens * (2 if train.consistency else 1) // max(train.accumulate, ranks)
    return _PYTORCH_ITSELF + _FLOAT * (state + kept_for_backward * tokens_at_once)
