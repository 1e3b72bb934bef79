"""The network that a configuration describes."""

from collections.abc import Callable

from attnlab.config import ModelConfig
from attnlab.model.baselines.convolutional import Convolutional
from attnlab.model.baselines.recurrent import AttentiveRecurrent, Recurrent
from attnlab.model.network import Network
from attnlab.model.transformer import Transformer
from attnlab.model.variants.decoder_only import DecoderOnly
from attnlab.model.variants.mamba import Mamba
from attnlab.model.variants.own_parts import put_in

_NETWORKS: dict[str, Callable[[ModelConfig, int], Network]] = {
    "encoder-decoder": Transformer,
    "decoder-only": DecoderOnly,
    "lstm": Recurrent,
    "gru": Recurrent,
    "lstm-attention": AttentiveRecurrent,
    "gru-attention": AttentiveRecurrent,
    "convolutional": Convolutional,
    "mamba": Mamba,
}


def build_network(config: ModelConfig, seed: int = 0) -> Network:
    network = _NETWORKS[config.architecture](config, seed)
    if config.own_parts:
        put_in(network, seed)
    return network
