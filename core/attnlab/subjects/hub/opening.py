"""Loading a folder with `transformers`, and checking that our attention reproduces the model's own results."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.models.auto import modeling_auto

from attnlab.errors import LabError, first_line
from attnlab.i18n import _
from attnlab.subjects.hub import one_model_at_a_time, wiring
from attnlab.subjects.hub.media import Listener, Viewer
from attnlab.subjects.hub.model import HubModel
from attnlab.subjects.hub.translator import HubTranslator

_VISION_FAMILIES = ("vit", "dinov2", "dinov2_with_registers")
_SAFELY = {"local_files_only": True, "trust_remote_code": False}


def _role(config: Any, name: str) -> tuple[str, Any]:
    """The model's role, and the `transformers` class that loads it."""
    family = config.model_type
    if family == "whisper":
        return "frames", transformers.AutoModelForSpeechSeq2Seq
    if family in _VISION_FAMILIES:
        labelled = any("Classification" in each for each in config.architectures or ())
        return "patches", transformers.AutoModelForImageClassification if labelled else transformers.AutoModel
    if family in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES and config.is_encoder_decoder:
        return "translate", transformers.AutoModelForSeq2SeqLM
    if family in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", False):
        return "fill", transformers.AutoModelForMaskedLM
    if family in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and not config.is_encoder_decoder:
        return "continue", transformers.AutoModelForCausalLM
    raise LabError(
        _(
            "{name} is a '{family}' model, which does not read plain text. Of other models, ViT, DINOv2 and Whisper "
            "can be opened."
        ).format(name=name, family=family)
    )


@contextmanager
def _naming_failures(name: str) -> Iterator[None]:
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except LabError:
        raise
    except Exception as error:  # third-party files can raise anything inside `transformers`
        if "trust_remote_code" in str(error):
            raise LabError(
                _("{name} needs code of its own, which Attention Lab never runs.").format(name=name)
            ) from error
        raise LabError(_("Cannot open {name}: {cause}").format(name=name, cause=first_line(error))) from error
    finally:
        transformers.logging.set_verbosity(verbosity)


def _use_our_attention(model: Any) -> None:
    """Some families, such as T5, copy the configuration for each stack."""
    for module in model.modules():
        if hasattr(config := getattr(module, "config", None), "_attn_implementation"):
            config._attn_implementation = wiring.IMPLEMENTATION  # type: ignore[union-attr]


def _cannot_record(config: Any) -> LabError:
    return LabError(
        _(
            "The '{family}' family computes attention in a way that Attention Lab cannot record. BERT, GPT-2, T5, "
            "BART, LLaMA and their like can be opened."
        ).format(family=config.model_type)
    )


def read_config(folder: Path, name: str) -> Any:
    """Rejects an unsupported model from config.json alone, so no weights need to be downloaded."""
    with one_model_at_a_time, _naming_failures(name):
        config = transformers.AutoConfig.from_pretrained(folder, **_SAFELY)
        if not _role(config, name)[1]._model_mapping[type(config)]._can_set_attn_implementation():
            raise _cannot_record(config)
    return config


def _reader(folder: Path, name: str, role: str) -> Any:
    if role in ("patches", "frames"):
        return (transformers.AutoImageProcessor if role == "patches" else transformers.AutoProcessor).from_pretrained(
            folder, **_SAFELY
        )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_SAFELY)
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:  # without files, `transformers` builds an empty tokenizer
        raise LabError(_("{name} has no tokenizer files. Save its tokenizer in the same folder.").format(name=name))
    return tokenizer


@torch.no_grad()
def open_hub_model(folder: Path, name: str, device: torch.device) -> HubModel:
    config = read_config(folder, name)
    with one_model_at_a_time, _naming_failures(name):
        role, opener = _role(config, name)
        media: type[Viewer | Listener] | None = {"patches": Viewer, "frames": Listener}.get(role)  # type: ignore[assignment]
        reader = _reader(folder, name, role)
        options = {"dtype": torch.float32, "attn_implementation": "eager", "use_safetensors": True, **_SAFELY}
        model, report = opener.from_pretrained(folder, output_loading_info=True, **options)
        model = model.to(device).eval().requires_grad_(False)
        if missing := sorted(key for key in report["missing_keys"] if key.startswith(model.base_model_prefix + ".")):
            raise LabError(_("The weights of {name} lack {key}.").format(name=name, key=missing[0]))

        def first_pass() -> Tensor:
            if media:
                return media.first_pass(model, reader)
            ids = torch.arange(4, 4 + wiring.SOURCE_LENGTH, device=device)[None]
            target = {"decoder_input_ids": ids[:, : wiring.TARGET_LENGTH]} if role == "translate" else {}
            return model(input_ids=ids, **target).logits

        own = first_pass()
        _use_our_attention(model)
        wired, ours = wiring.wire(
            model, {"fill": "encoder", "patches": "encoder", "continue": "decoder"}.get(role), first_pass
        )
    if not (wired.heads and wired.is_faithful and torch.allclose(ours, own, rtol=1e-3, atol=1e-3)):
        raise _cannot_record(config)
    # A model that was saved for another task has no output layer, and would write noise.
    if media:
        return media(name, model, reader, wired, writes=model.base_model is not model and not report["missing_keys"])
    kind = HubTranslator if role == "translate" else HubModel
    return kind(name, model, reader, wired, role, writes=not report["missing_keys"])
