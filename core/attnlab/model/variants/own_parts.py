"""A user's own code in place of a part. A run stores only the parts' names, so the caller brings the code."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from attnlab.config import ModelConfig
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.attention import Mask, MultiHeadAttention
from attnlab.model.cache import Heads
from attnlab.model.network import Network
from attnlab.model.probe import Probe

OwnParts = Mapping[str, Callable[..., Any]]
_in_use: ContextVar[OwnParts | None] = ContextVar("own parts", default=None)


@contextmanager
def using(parts: OwnParts | None) -> Iterator[None]:
    """Networks that are built inside take their own parts from these."""
    if parts is not None and not (isinstance(parts, Mapping) and all(map(callable, parts.values()))):
        raise LabError(_("parts must be a dictionary from a part's name to a function or a class."))
    token = _in_use.set(parts)
    try:
        yield
    finally:
        _in_use.reset(token)


def parts_for(config: ModelConfig) -> OwnParts:
    parts = _in_use.get() or {}
    if not set(config.own_parts) <= set(parts):
        message = _(
            "This model has parts of your own ({names}), and a run stores no code. Give them again, in Python: "
            "attnlab.load(folder, parts=…)."
        )
        raise LabError(message.format(names=", ".join(config.own_parts)))
    return {name: parts[name] for name in config.own_parts}


class OwnPart(nn.Module):
    """The trainer's speed tricks leave what is inside alone."""

    def __init__(self, name: str, code: Callable[..., Any]) -> None:
        super().__init__()
        self.name, self.code = name, code

    def result(self, shape: tuple[int, ...], *arguments: Any) -> Tensor:
        found = self.code(*arguments)
        found = found[0] if isinstance(found, tuple) else found
        if not isinstance(found, Tensor) or found.shape != shape:
            given = list(found.shape) if isinstance(found, Tensor) else type(found).__name__
            message = _("Your {part} returned {given}, where a tensor of shape {shape} is needed.")
            raise LabError(message.format(part=self.name, given=given, shape=list(shape)))
        return found

    def forward(self, x: Tensor, _probe: Probe | None = None) -> Tensor:
        return self.result(x.shape, x)


class _OwnPositions(OwnPart):
    def forward(self, positions: Tensor, d_model: int) -> Tensor:  # type: ignore[override]
        return self.result((positions.numel(), d_model), positions.flatten()).unflatten(0, positions.shape)


class _OwnAttention(OwnPart):
    def forward(self, q: Heads, k: Heads, v: Heads, mask: Mask, probe: Probe) -> Heads:  # type: ignore[override]
        visible = probe("mask", mask).expand(q.size(0), 1, q.size(2), k.size(2))

        def attend(values: Heads) -> Heads:
            return self.result((*q.shape[:3], v.size(3)), q, k, values, visible)

        if not probe.active:
            return attend(v)
        # Values that are the rows of the identity come out as the weights.
        keys, width = v.shape[2:]
        identity = functional.pad(torch.eye(keys).to(v), (0, -keys % width)).expand(*v.shape[:3], -1)
        weights = torch.cat([attend(each.contiguous()) for each in identity.split(width, dim=3)], dim=3)[..., :keys]
        edited = probe("weights", weights)
        return attend(v) if edited is weights else edited @ v


def _made(name: str, factory: Callable[..., Any], config: ModelConfig) -> nn.Module:
    """A parameter is filled by its name, as `config` or a setting. Others get d_model, and then d_ff."""
    if isinstance(factory, nn.Module):
        return copy.deepcopy(factory)
    known = {**vars(config), "d_k": config.key_width, "d_v": config.value_width, "config": config, "cfg": config}
    needed = [
        each.name
        for each in inspect.signature(factory).parameters.values()
        if each.default is each.empty and each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]
    sizes = [config.d_model, config.max_positions if name == "positions" else config.d_ff]
    arguments = [known.get(each, sizes[at] if at < len(sizes) else None) for at, each in enumerate(needed)]
    if not isinstance(module := factory(*arguments), nn.Module):
        message = _(
            "Your {part} must be a class or a function that makes a module, such as lambda d_model: MyPart(d_model)."
        )
        raise LabError(message.format(part=name))
    return module


def put_in(network: Network, seed: int) -> None:
    """After the network's own initialisation, so that each part keeps the one that its author gave it."""
    config = network.config
    parts = parts_for(config)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        for path, module in list(network.named_modules()):
            if isinstance(module, MultiHeadAttention) and (code := parts.get("attention")):
                module.kernel = _OwnAttention(
                    "attention", _made("attention", code, config) if isinstance(code, type | nn.Module) else code
                )
            for name, fits in (
                ("norm", isinstance(module, nn.LayerNorm)),
                ("feed_forward", path.endswith("feed_forward.sublayer")),
            ):
                if fits and name in parts:
                    network.set_submodule(path, OwnPart(name, _made(name, parts[name], config)))
        if "positions" in parts:
            network.encoding = _OwnPositions("positions", _made("positions", parts["positions"], config))


def the_labs(model: nn.Module, kind: type[nn.Module]) -> dict[str, Any]:
    """The modules of a kind, by path, without any inside a user's part."""
    own = tuple(f"{path}." for path, each in model.named_modules() if isinstance(each, OwnPart))
    return {path: each for path, each in model.named_modules() if isinstance(each, kind) and not path.startswith(own)}
