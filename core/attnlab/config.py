"""Everything that defines a model or a run. The defaults are the paper's base model."""

import dataclasses
import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Number
from typing import Any, ClassVar, Self

from attnlab.errors import LabError
from attnlab.i18n import _, joined, option

PAD, UNK, BOS, EOS = range(4)
MAX_TRANSLATE_TOKENS = 1024
MAX_TRACE_TOKENS = 512
MAX_GENERATED_TOKENS = 10_000
MAX_BEAM = 64
ACTIVE_EXPERTS = 2  # for each token
KERNEL = 3  # of the convolutional rival
MAMBA_KERNEL, MAMBA_STATE = 4, 16  # its convolution's width, and the numbers that a channel remembers
EXTRA_TOKENS = 50  # the paper lets an output be this much longer than its input
TRANSFORMERS = ("encoder-decoder", "decoder-only")
ONE_STACK = ("decoder-only", "mamba")  # these read a source as the start of their own text
_PARTS = "scoring", "positions", "decoder_mask", "connection", "norm", "feed_forward", "pattern"
# What a user's own part takes the place of.
OWN_PARTS = {
    "attention": ("scoring",),
    "positions": ("positions",),
    "feed_forward": ("feed_forward",),
    "norm": ("norm",),
}
_SIZES_OF_PARTS = {"experts": "feed_forward", "window": "pattern"}
_LARGEST = 2**31


def _number(default: float | None, *, least: float, below: float = _LARGEST, whole: bool = True) -> Any:
    return field(default=default, metadata={"range": (least, below, whole)})


def _real(default: float | None, *, below: float = _LARGEST) -> Any:
    return _number(default, least=0, below=below, whole=False)


def _choice(*choices: str) -> Any:
    return field(default=choices[0], metadata={"choices": choices})


def plain_number(value: Any) -> Any:
    """One of NumPy's numbers as Python's. Anything else stays as it is."""
    return value.item() if isinstance(value, Number) and hasattr(value, "item") else value


def _requirement(setting: "dataclasses.Field[Any]", value: object) -> str | None:
    """What the setting must be, if `value` is not that."""
    if value is None and setting.default is None:
        return None
    if "range" in setting.metadata:
        least, below, whole = setting.metadata["range"]
        if type(value) in ((int,) if whole else (int, float)) and least <= value < below:
            return None
        kind = _("a whole number") if whole else _("a number")
        if below == _LARGEST and (not isinstance(value, int | float) or value < least):
            return _("{kind} of at least {least}").format(kind=kind, least=least)
        return _("{kind} of at least {least} and below {below:,}").format(kind=kind, least=least, below=below)
    if choices := setting.metadata.get("choices"):
        return None if value in choices else _("one of {choices}").format(choices=", ".join(choices))
    if item := setting.metadata.get("items"):
        if isinstance(value, tuple) and all(type(each) is item for each in value):
            return None
        return _("a list of whole numbers") if item is int else _("a list of file names")
    if type(value) is type(setting.default):
        return None
    return _("true or false") if isinstance(setting.default, bool) else _("text")


def _refuse_unknown(given: Mapping[str, Any], known: list[str], prefix: str) -> None:
    for key in given:
        if key not in known:
            likely = difflib.get_close_matches(key, known, cutoff=0.7) or known
            raise LabError(
                _("There is no setting '{key}'. Choose from: {choices}.").format(
                    key=prefix + key, choices=", ".join(prefix + name for name in likely)
                )
            )


@dataclass(frozen=True)
class _Section:
    section: ClassVar[str]

    def __post_init__(self) -> None:
        for setting in dataclasses.fields(self):
            value = getattr(self, setting.name)
            if requirement := _requirement(setting, value):
                raise LabError(
                    _("{key} must be {requirement}, not {value!r}.").format(
                        key=option(f"{self.section}.{setting.name}"), requirement=requirement, value=value
                    )
                )

    @classmethod
    def from_dict(cls, values: object) -> Self:
        if not isinstance(values, Mapping):
            raise LabError(_("'{section}' must be a table of settings.").format(section=cls.section))
        _refuse_unknown(values, [setting.name for setting in dataclasses.fields(cls)], f"{cls.section}.")
        optional = {setting.name for setting in dataclasses.fields(cls) if setting.default is None}
        given: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in values.items()
        }
        for setting in dataclasses.fields(cls):
            if "choices" in setting.metadata and isinstance(given.get(setting.name), str):
                given[setting.name] = given[setting.name].lower()  # "Adam" is adam
        # TOML has no null, so the word "none" unsets an optional setting. Elsewhere it is an ordinary choice.
        return cls(**{key: value for key, value in given.items() if key not in optional or value != "none"})


@dataclass(frozen=True)
class ModelConfig(_Section):
    section = "model"

    vocab_size: int = _number(37_000, least=5)
    layers: int = _number(6, least=1)
    d_model: int = _number(512, least=2)
    d_ff: int = _number(2048, least=1)
    heads: int = _number(8, least=1)
    d_k: int | None = _number(None, least=1)  # None: d_model / heads
    d_v: int | None = _number(None, least=1)
    dropout: float = _real(0.1, below=1)
    length_penalty: float = _real(0.6, below=10)  # the search's α, which travels with the weights
    extra_tokens: int = _number(EXTRA_TOKENS, least=1, below=MAX_TRANSLATE_TOKENS + 1)  # and so does its limit
    # Parts to swap or take out. The first choice is always the paper's.
    architecture: str = _choice(
        *TRANSFORMERS, "lstm", "gru", "lstm-attention", "gru-attention", "convolutional", "mamba"
    )
    task: str = _choice("translate", "continue")  # pairs, or plain text
    scoring: str = _choice("scaled-dot", "dot", "bilinear", "additive")
    positions: str = _choice("sinusoidal", "learned", "none", "rope", "alibi")
    max_positions: int = _number(256, least=4)  # of a learned table; also how far back `generate` reads
    decoder_mask: str = _choice("causal", "none")
    connection: str = _choice("post-norm", "pre-norm", "no-residual")
    norm: str = _choice("layer", "rms")
    feed_forward: str = _choice("relu", "gelu", "swiglu", "geglu", "experts")
    experts: int = _number(4, least=ACTIVE_EXPERTS)
    kv_heads: int | None = _number(None, least=1)  # None: one for each head. 1 is multi-query attention
    pattern: str = _choice("full", "window", "strided", "linear")
    window: int = _number(4, least=1)
    own_parts: tuple[str, ...] = field(default=(), metadata={"items": str})  # those that are a user's code

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_transformer and self.d_model % self.heads and None in (self.d_k, self.d_v):
            raise LabError(
                joined(
                    _("{model.d_model} ({d_model}) is not divisible by {model.heads} ({heads}). Change one of them."),
                    _("Or set both {model.d_k} and {model.d_v}."),
                ).format(d_model=self.d_model, heads=self.heads)
            )
        if self.heads % self.key_value_heads:
            raise LabError(
                _("{model.heads} ({heads}) must be a multiple of {model.kv_heads} ({groups}).").format(
                    heads=self.heads, groups=self.kv_heads
                )
            )
        if self.is_recurrent and self.d_ff % 2:
            raise LabError(_("A recurrent model splits {model.d_ff} between two directions, so it must be even."))
        _refuse_unknown(dict.fromkeys(self.own_parts), list(OWN_PARTS), "parts.")
        for first, second in self._clashes():
            names = [option(f"model.{name}", getattr(self, name)) for name in (first, second)]
            raise LabError(
                _("{first} does not go with {second}. Change one of them.").format(first=names[0], second=names[1])
            )

    def _clashes(self) -> Iterator[tuple[str, str]]:
        """Pairs of settings of which one would be ignored."""
        if self.task == "continue" and not self.has_one_stack:
            yield "task", "architecture"
        if self.architecture == "decoder-only" and self.decoder_mask != "causal":
            yield "decoder_mask", "architecture"
        if self.pattern == "linear" and self.scoring != "scaled-dot":
            yield "scoring", "pattern"
        if self.pattern == "linear" and self.positions == "alibi":
            yield "positions", "pattern"
        replaced = (name for part in self.own_parts for name in OWN_PARTS[part])
        yield from ((name, "own_parts") for name in replaced if name in self.departures())
        if "attention" in self.own_parts:
            yield from ((name, "own_parts") for name in _PARTS if getattr(self, name) in ("linear", "alibi"))
        for size, part in _SIZES_OF_PARTS.items():
            if size in self.unused() and getattr(self, size) != getattr(ModelConfig, size):
                yield size, part
        if not self.is_transformer:
            added = self.architecture == "convolutional" and self.positions in ("learned", "none")
            yield from ((name, "architecture") for name in self.departures() if not (name == "positions" and added))

    @classmethod
    def from_stored(cls, values: object) -> Self:
        """A stored model may name the size of a part that it lacks, which a new one may not."""
        if not isinstance(values, Mapping):
            return cls.from_dict(values)
        unused = cls.from_dict({key: value for key, value in values.items() if key not in _SIZES_OF_PARTS}).unused()
        return cls.from_dict({key: value for key, value in values.items() if key not in unused & set(_SIZES_OF_PARTS)})

    def unused(self) -> set[str]:
        """The settings of parts that this model lacks."""
        lacks = {
            "experts": self.feed_forward != "experts",
            "window": self.pattern not in ("window", "strided"),
            "positions": self.is_recurrent or self.architecture == "mamba",
        }
        of_a_transformer = {"heads", "kv_heads", "d_k", "d_v", *_PARTS} - {"positions"}
        return set(filter(lacks.get, lacks)) | (set() if self.is_transformer else of_a_transformer)

    def departures(self) -> list[str]:
        """The parts of a layer that are not the paper's."""
        changed = [name for name in (*_PARTS, "own_parts") if getattr(self, name) != getattr(ModelConfig, name)]
        return changed + (["kv_heads"] if self.key_value_heads != self.heads else [])

    @property
    def is_transformer(self) -> bool:
        return self.architecture in TRANSFORMERS

    @property
    def has_one_stack(self) -> bool:
        return self.architecture in ONE_STACK

    @property
    def step_rank(self) -> int:
        """Of the narrow layer through which Mamba chooses its steps."""
        return -(-self.d_model // 16)

    @property
    def is_recurrent(self) -> bool:
        return self.architecture.startswith(("lstm", "gru"))

    @property
    def longest_text(self) -> int:
        """In tokens, of a source or a target. In a decoder-only translator the two share a learned table."""
        if self.positions != "learned":
            return MAX_TRANSLATE_TOKENS
        sharing = 2 if (self.architecture, self.task) == ("decoder-only", "translate") else 1
        return min(MAX_TRANSLATE_TOKENS, (self.max_positions - 1) // sharing)

    @property
    def key_value_heads(self) -> int:
        return self.kv_heads or self.heads

    @property
    def key_width(self) -> int:
        return self.d_k or self.d_model // self.heads

    @property
    def value_width(self) -> int:
        return self.d_v or self.d_model // self.heads


def choices_of(part: str) -> tuple[str, ...]:
    """Of a model's setting. The paper's comes first."""
    return ModelConfig.__dataclass_fields__[part].metadata["choices"]


@dataclass(frozen=True)
class DataConfig(_Section):
    section = "data"

    name: str = ""  # a toy task or a named data set; `files` takes its place
    files: tuple[str, ...] = field(default=(), metadata={"items": str})
    encoding: str = "utf-8-sig"
    columns: str = ""  # of a table: the source's and the target's, by name or number
    header: str = _choice("auto", "yes", "no")  # whether the table has one
    sheet: str = ""  # of a workbook, by name or number
    reader_version: int = _number(3, least=1, below=4)  # a stored run reads its files as it did when it began
    tokens: str = _choice("bpe", "characters", "bpe-single-digits", "bpe-brackets")
    max_tokens: int = _number(256, least=1, below=MAX_TRANSLATE_TOKENS + 1)
    augment: bool = False
    augment_version: int = _number(3, least=1, below=4)  # a stored run resumes with the one that it began with
    capitals: bool = False  # the vocabulary gains pieces in capitals, and augmentation writes some sources in them
    group_by_length: bool = True
    passages: str = _choice("cut", "lines")  # of plain text: cut to one length, or one to a line

    def line_limit(self, characters: int) -> int:
        """Version 1 of the reader has none."""
        return characters if self.reader_version > 1 else _LARGEST


@dataclass(frozen=True)
class TrainConfig(_Section):
    section = "train"

    start: str = ""  # one of our models, whose weights and vocabulary the run begins with
    new_vocabulary: bool = False  # learn pieces from the corpus all the same, and carry the weights over to them
    new_characters: bool = False  # or keep its pieces, and add the corpus's characters that they lack
    steps: int = _number(100_000, least=1)
    batch_tokens: int = _number(25_000, least=2)
    accumulate: int = _number(1, least=1)  # passes that one batch is split into
    label_smoothing: float = _real(0.1, below=1)
    learn_end: bool = True  # False leaves the end token out of the loss
    token_dropout: float = _real(0.0, below=1)  # the share of input tokens that are read as unknown
    consistency: float = _real(0.0)  # R-Drop's α. Above 0, each batch is passed twice
    consistency_after: int = _number(0, least=0)  # steps
    sampled_pieces: int = _number(0, least=0)  # scored beside the batch's own. 0: the whole vocabulary
    top_weight_limit: float = _real(0.0, below=1)  # a head that is sharper on average is scaled down. 0: no limit
    layer_weight_limit: float = _real(0.0, below=1)  # the same for the mean over an attention's heads
    balance: float = _real(0.0)  # the weight of the loss that evens the experts' load
    halve_dropout_after: int | None = _number(None, least=0)  # steps; token_dropout too
    optimizer: str = _choice("adam", "muon")
    schedule: str = _choice("paper", "linear")
    warmup: int = _number(4000, least=0)
    rate: float | None = _real(None)  # the peak; None: Equation 3's
    decay_share: float = _real(0.6, below=1)
    weight_decay: float = _real(0.0)
    clip: float = _real(0.0)  # 0: no clipping
    seed: int = _number(1, least=0)
    precision: str = _choice("auto", "float32", "bfloat16")
    compile: bool = False
    threads: int = _number(0, least=0, below=1024)  # 0: PyTorch's choice
    log_every: int = _number(100, least=1)
    validate_every: int = _number(1500, least=1)
    validation_pairs: int = _number(1000, least=1)
    checkpoint_every: int = _number(1500, least=1)
    average: int = _number(5, least=1)
    earlier_ends: tuple[int, ...] = field(default=(), metadata={"items": int})  # of a run that was made longer
    tensorboard: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(first >= second for first, second in pairwise((0, *self.earlier_ends, self.steps))):
            raise LabError(_("train.earlier_ends must rise from above 0 to below train.steps."))

    @property
    def limits_sharpness(self) -> bool:
        return bool(self.top_weight_limit or self.layer_weight_limit)


@dataclass(frozen=True)
class RunConfig:
    model: ModelConfig = field(default_factory=ModelConfig)
    data: DataConfig = field(default_factory=DataConfig)
    train: TrainConfig = field(default_factory=TrainConfig)

    def __post_init__(self) -> None:
        if self.train.balance and self.model.feed_forward != "experts":
            raise LabError(_("{train.balance} evens the load of experts, so it needs {model.feed_forward}=experts."))
        if self.train.limits_sharpness and (not self.model.is_transformer or self.model.pattern == "linear"):
            raise LabError(_("A limit on attention weights needs a Transformer with a softmax."))
        if self.train.sampled_pieces and self.train.compile:
            raise LabError(
                _("{first} does not go with {second}. Change one of them.").format(
                    first="train.sampled_pieces", second="train.compile"
                )
            )

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        _refuse_unknown(values, ["model", "data", "train"], "")
        return cls(
            ModelConfig.from_dict(values.get("model", {})),
            DataConfig.from_dict(values.get("data", {})),
            TrainConfig.from_dict(values.get("train", {})),
        )

    @classmethod
    def from_stored(cls, values: Mapping[str, Any]) -> Self:
        """A run goes on by the rules that it began with, which its settings may be too old to name."""
        used = {"augment_version": values["data"].get("augment"), "reader_version": values["data"].get("files")}
        data = dict.fromkeys(used, 1) | values["data"]
        data = {key: value for key, value in data.items() if used.get(key, True)}  # today's, for what it never used
        model = dataclasses.asdict(ModelConfig.from_stored(values["model"]))
        return cls.from_dict({**values, "model": model, "data": data})

    @property
    def longest_example(self) -> int:
        """In tokens. Training drops a longer one."""
        return min(self.data.max_tokens, self.train.batch_tokens - 1, self.model.longest_text)

    def settings(self) -> dict[str, Any]:
        """Flat, under the keys that `--set` takes."""
        sections = dataclasses.asdict(self)
        return {f"{name}.{key}": value for name, section in sections.items() for key, value in section.items()}

    def decided_by_start(self, key: str) -> bool:
        """Whether the weights of the model that the run starts from depend on this setting."""
        free = ["model.dropout", "model.length_penalty", "model.extra_tokens"]
        free += ["model.vocab_size"] if self.train.new_vocabulary else []
        return bool(self.train.start) and key.startswith("model.") and key not in free

    def changed(self, settings: Mapping[str, Any]) -> Self:
        sections = dataclasses.asdict(self)
        _refuse_unknown(settings, list(self.settings()), "")
        if str(settings.get("model.architecture")).lower() == "mamba":  # a recipe's Transformer parts fall away
            sections["model"] |= {name: getattr(ModelConfig, name) for name in (*_PARTS, *_SIZES_OF_PARTS, "kv_heads")}
        for key, value in settings.items():
            section, name = key.split(".")
            sections[section][name] = value
        return self.from_dict(sections)
