"""Hugging Face models whose input is image patches or audio frames instead of text."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attnlab.data.media import MediaFile, read_picture, read_sound
from attnlab.data.text import clean
from attnlab.equations import largest, softmax
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.model.network import Logits
from attnlab.model.probe import Probe
from attnlab.storage import bundled
from attnlab.subjects.abilities import Ability, of_media_model
from attnlab.subjects.examples import Example
from attnlab.subjects.hub.labels import labels_of
from attnlab.subjects.hub.model import HubModel
from attnlab.subjects.hub.wiring import TARGET_LENGTH, Wiring, probing
from attnlab.subjects.subject import require_length
from attnlab.subjects.torch_subject import TorchSubject
from attnlab.trace import Array, Media, Site, Trace

CLASS_TOKEN, TOP_LABELS = "[CLS]", 5
NO_SPEECH = 0.6  # Whisper's own threshold


class MediaModel(HubModel):
    """`tokenizer` is for the output, and is None if the model writes no text."""

    def __init__(self, name: str, network: Any, processor: Any, wiring: Wiring, writes: bool) -> None:
        TorchSubject.__init__(self, name, of_media_model(writes), wiring.heads)
        self._network, self.processor, self._wiring = network, processor, wiring
        self.tokenizer = getattr(processor, "tokenizer", None)

    def unseen(self, text: str) -> list[str]:
        return []

    def examples(self) -> list[Example]:
        return [Example(MediaFile(path, self.reads), "") for path in example_files(self.reads)]

    def _path(self, text: str) -> Any:
        if not isinstance(text, MediaFile) or text.kind != self.reads:
            raise self._wrong_input()
        return text.path

    def output(self, text: str) -> str:
        return self.trace(text).target

    def _any_pass(self) -> Trace:
        return self.read(self.examples()[0].source, "a" if self.tokenizer else None, 1, 10)


def example_files(kind: str) -> list[Any]:
    folder = bundled("pretrained") / "examples"
    if kind == "frames":
        return sorted(folder.glob("*.ogg"))
    matplotlib = Path(str(getattr(find_spec("matplotlib"), "origin", ""))).parent  # importing Matplotlib takes a second
    return [*matplotlib.glob("mpl-data/sample_data/grace_hopper.jpg"), *sorted(folder.glob("*.png"))]


class Viewer(MediaModel):
    """The paper's encoder, on patches."""

    reads = "patches"

    @staticmethod
    def first_pass(network: Any, processor: Any) -> Tensor:
        grey = np.arange(64 * 64 * 3).reshape(64, 64, 3).astype(np.uint8)
        return network(**processor(images=grey, return_tensors="pt").to(network.device))[0]

    def token(self, index: int) -> str:
        return self.network.config.id2label[index].partition(",")[0]

    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        if target:
            raise LabError(_("{name} takes no target.").format(name=self.name))
        pixels = self.processor(
            images=_not_too_thin(read_picture(self._path(text))), input_data_format="channels_last"
        )["pixel_values"][0]
        pixels = np.asarray(pixels, dtype=np.float32)
        seen = pixels.transpose(1, 2, 0)
        if self.processor.do_normalize:
            seen = seen * np.array(self.processor.image_std) + np.array(self.processor.image_mean)
        config = self.network.config
        rows, columns = (side // config.patch_size for side in seen.shape[:2])
        seen = (
            (255 * seen[: rows * config.patch_size, : columns * config.patch_size])
            .round()
            .clip(0, 255)
            .astype(np.uint8)
        )
        extra = [CLASS_TOKEN, *(f"[REG{at}]" for at in range(getattr(config, "num_register_tokens", 0)))]
        labels = [*extra, *(f"{row},{column}" for row, column in np.ndindex(rows, columns))]
        return Trace(
            self.name,
            text,
            "",
            labels,
            [],
            [],
            self.heads["encoder"][0],
            {},
            media=Media(self.reads, (rows, columns), seen, pixels),
        )

    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Logits:
        """A model without a classification head returns the class token's vector instead of logits."""
        with probing(self._wiring, probe):
            result = self.network(pixel_values=_inputs(trace, copies, self.device))
        if "logits" not in result:
            return result.last_hidden_state[:, :1]
        return probe.within(stack="encoder")("logits", result.logits[:, None])

    def _concluded(self, trace: Trace, logits: Array) -> Trace:
        if Ability.WRITES not in self.abilities or not trace.media:
            return trace
        ids = largest(logits[0], TOP_LABELS)
        media = replace(
            trace.media, labels=tuple(zip(map(self.token, ids), softmax(logits[0])[ids].tolist(), strict=True))
        )
        chosen = trace.next_ids or (ids[0],)
        whole_label = self.network.config.id2label[ids[0]]
        return replace(
            trace, target=whole_label, next_ids=chosen, next_tokens=list(map(self.token, chosen)), media=media
        )

    def positions(self) -> Array | None:
        """[patch, width]: the learned position embeddings, whose grid may be finer than the input's."""
        table = getattr(self.network.base_model.embeddings, "position_embeddings", None)
        return table[0, 1:].cpu().numpy() if torch.is_tensor(table) else None


def _not_too_thin(picture: Any) -> Any:
    """Caps the aspect ratio: a processor scales by the shorter side, so a thin strip would become huge."""
    width, height = (min(side, 50 * min(picture.size)) for side in picture.size)
    return picture.resize((width, height))


def _inputs(trace: Trace, copies: int, device: torch.device) -> Tensor:
    if not trace.media or trace.media.inputs is None:
        raise LabError(_("A trace from a file does not hold its picture or sound, so it cannot run again."))
    return torch.tensor(trace.media.inputs, device=device).expand(copies, *trace.media.inputs.shape)


class Listener(MediaModel):
    """Whisper: the paper's encoder–decoder, with a spectrogram as its source."""

    reads = "frames"

    @staticmethod
    def first_pass(network: Any, processor: Any) -> Tensor:
        features = processor.feature_extractor(
            np.sin(np.arange(8000.0)), sampling_rate=processor.feature_extractor.sampling_rate, return_tensors="pt"
        )
        target = torch.arange(4, 4 + TARGET_LENGTH, device=network.device)[None]
        return network(**features.to(network.device), decoder_input_ids=target).logits

    @property
    def alignment_heads(self) -> list[tuple[int, int]]:
        """The (layer, head) pairs that the model's generation config lists for word timestamps."""
        return [(layer, head) for layer, head in getattr(self.network.generation_config, "alignment_heads", None) or []]

    def _always_recorded(self) -> list[str | Site]:
        """Leaves out the encoder's attention weights, which take 54 MB per layer."""
        return [
            Site.of_attention(kind, layer, "weights")
            for kind in ("decoder", "cross")
            for layer in range(self.heads[kind][0])
        ]

    def read(self, text: str, target: str | None, beam: int, max_tokens: int) -> Trace:
        extractor, config = self.processor.feature_extractor, self.network.config
        sound = read_sound(self._path(text), extractor.sampling_rate)
        features = extractor(sound, sampling_rate=extractor.sampling_rate)["input_features"][0]
        frames, step = config.max_source_positions, extractor.n_samples / config.max_source_positions
        heard = min(frames, ceil(len(sound) / step))
        spectrogram = features[:, : heard * (features.shape[1] // frames)]
        media = Media(self.reads, (heard,), spectrogram, features, sound=sound, rate=extractor.sampling_rate)
        given = self._pieces(" " + clean(target)) if clean(target or "") and target else None
        require_length(len(given or ()), _("The target"), min(max_tokens, config.max_target_positions - 5))
        ids, no_speech = self._transcribed(torch.tensor(features, device=self.device)[None], given)
        written = self.spelled(ids)
        labels = labels_of(self.tokenizer, [*ids, self.tokenizer.eos_token_id], written)
        times = [f"{at * step / extractor.sampling_rate:.2f} s" for at in range(frames)]
        speechless = np.abs(sound).max() < 1e-3 or no_speech > NO_SPEECH
        quiet = (
            _("There seems to be no speech in this clip, so whatever the model writes is made up.")
            if speechless
            else None
        )
        layers = max(count for count, _heads in self.heads.values())
        tokens, numbers = (times, labels[:-1], labels[1:]), ((), tuple(ids), (*ids[1:], self.tokenizer.eos_token_id))
        return Trace(self.name, text, written.strip(), *tokens, layers, {}, (quiet,) if quiet else (), *numbers, media)

    @torch.no_grad()
    def _transcribed(self, features: Tensor, given: Sequence[int] | None) -> tuple[list[int], float]:
        """Decodes greedily after the prompt tokens: start, likeliest language, task and "no timestamps".

        Also returns the probability of the no-speech token directly after the start token.
        """
        settings, probe = self.network.generation_config, self.probe()
        decoder, ids, cache, read = probe.within(stack="decoder"), [settings.decoder_start_token_id], None, 0

        def step() -> Tensor:
            nonlocal cache, read
            decoder.reading(torch.arange(read, len(ids), device=self.device)[None])
            result = self.network(
                encoder_outputs=memory, decoder_input_ids=self._tensor(ids[read:]), cache=cache, use_cache=True
            )
            cache, read = result.cache, len(ids)
            return decoder("logits", result.logits[:, -1:])[0, 0]

        with probing(self._wiring, probe):
            memory = self.network.get_encoder()(features)
            first = step()
            no_speech = float(first.softmax(dim=0)[settings.no_timestamps_token_id - 1])
            if getattr(settings, "is_multilingual", False):
                languages = list(settings.lang_to_id.values())
                ids += [languages[int(first[languages].argmax())], settings.task_to_id["transcribe"]]
            opening = len(ids := [*ids, settings.no_timestamps_token_id])
            while given is None and len(ids) < self.network.config.max_target_positions // 2:
                logits = step()
                logits[
                    [
                        *(settings.suppress_tokens or ()),
                        *((settings.begin_suppress_tokens or ()) if len(ids) == opening else ()),
                    ]
                ] = -torch.inf
                if (best := int(logits.argmax())) == self.tokenizer.eos_token_id:
                    break
                ids.append(best)
        return [*ids, *(given or ())], no_speech

    def forward(self, trace: Trace, probe: Probe, copies: int = 1, last: bool = False) -> Logits:
        features, read = _inputs(trace, copies, self.device), self._tensor(trace.target_ids).repeat(copies, 1)
        with probing(self._wiring, probe):
            logits = self.network(input_features=features, decoder_input_ids=read, use_cache=False).logits
        return probe.within(stack="decoder")("logits", logits)

    def _pieces(self, target: str) -> list[int]:
        return self.tokenizer(target, add_special_tokens=False)["input_ids"]
