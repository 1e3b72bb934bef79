"""ViT, DINOv2 and Whisper, against `transformers` itself."""

import numpy as np
import plotly.io
import pytest
import torch
import transformers as hf
from PIL import Image

import attnlab
from addresses import findings, shown
from attnlab import LabError, Site
from attnlab.analysis.places import mean_distance, stretches
from attnlab.data.media import read_sound, wav_bytes
from attnlab.data.uploads import store_upload
from attnlab.subjects.hub.catalogue import DINO, ESM, VIT, WHISPER
from attnlab.topics import build
from attnlab.topics.media.along_time import Heard
from attnlab.views.blocks import Audio, Chart
from attnlab.views.models import Declined
from support import FIXTURES, ROOT, cli

CLOCK, CLIP = (ROOT / "pretrained/examples" / name for name in ("clock_and_mug.png", "a_sentence.ogg"))


def assert_equals_transformers(folder, path):
    model = attnlab.load(folder, "cpu")
    stock = type(model.network).from_pretrained(folder, attn_implementation="eager")
    inputs = hf.AutoImageProcessor.from_pretrained(folder)(Image.open(path).convert("RGB"), return_tensors="pt")
    trace, result = model.trace(image=path), stock(**inputs, output_attentions=True)
    np.testing.assert_allclose(trace.attention("encoder"), torch.cat(result.attentions).detach(), atol=1e-5)
    assert trace.target == (stock.config.id2label[int(result.logits.argmax())] if "logits" in result else "")
    assert not np.allclose(
        model.trace(image=path, ablate=[("encoder", 0, 1)]).attention("encoder")[1], trace.attention("encoder")[1]
    )
    return trace


def test_a_picture_is_traced_exported_and_read_back(tiny_hub, tmp_path):
    trace = assert_equals_transformers(tiny_hub("vit"), CLOCK)
    assert trace.source_tokens[:3] == ["[CLS]", "0,0", "0,1"]
    assert trace.source_kind == "patches"
    for extension in ("json", "npz", "csv", "png"):
        cli("inspect", "--image", CLOCK, "--model", tiny_hub("vit"), "--output", tmp_path / f"a.{extension}")
    for path in (tmp_path / "a.json", tmp_path / "a.npz", FIXTURES / "v3/trace.json"):
        stored = attnlab.load_trace(path)
        assert (stored.source, stored.source_kind, stored.media.shape) == (CLOCK.name, "patches", (4, 4))
        np.testing.assert_allclose(stored.attention("encoder").sum(axis=-1), 1, atol=1e-4)
    assert str(CLOCK.parent) not in (tmp_path / "a.json").read_text(encoding="utf-8")


def test_the_wrong_kind_of_input_is_named(tiny_hub, en_de):
    viewer = attnlab.load(tiny_hub("vit"), "cpu")
    for call in (lambda: viewer.trace(str(CLOCK)), lambda: viewer.trace(audio=CLIP), viewer.trace):
        with pytest.raises(LabError, match="reads a picture"):
            call()
    with pytest.raises(LabError, match="reads text"):
        en_de.trace(image=CLOCK)
    for page in ("play", "words", "feed_forward", "decoding"):
        with pytest.raises(Declined, match="open Heads"):
            build(page, {"model": tiny_hub("vit")})


def test_a_link_names_an_example_or_an_upload_and_no_other_file(tiny_hub):
    settings = {"model": tiny_hub("vit"), "patch": 6}
    upload = store_upload([("mine.png", CLOCK.read_bytes())])
    assert (
        findings("heads", media=upload, **settings)
        == findings("heads", media=CLOCK.name, **settings)
        != findings("heads", **settings)
    )
    assert shown(Chart, "heads", **settings)[0].click(5) == {"patch": 6}
    with pytest.raises(LabError, match="not here"):
        build("heads", settings | {"media": str(CLOCK)})
    for view in ("far", "places", "grid", "inside"):
        assert findings("heads", view=view, **settings)
    assert "Heads off: 1" in findings("matters", model=tiny_hub("vit"), heads_off="encoder-0-1")[0]


def test_a_head_that_looks_one_row_down_looks_one_patch_far():
    weights = np.zeros((1, 1, 7, 7))
    weights[0, 0, 1:, 0], weights[0, 0, range(1, 7), [4, 5, 6, 1, 2, 3]] = 0.5, 0.5
    assert mean_distance(weights, (2, 3)) == pytest.approx(1)


@pytest.mark.parametrize("name", [VIT, DINO])
def test_the_real_viewers_and_the_overlay_lies_on_what_they_saw(real_hub, name, tmp_path):
    wide = Image.new("RGB", (900, 300), "blue")
    wide.paste("red", (0, 0, 200, 300))
    wide.save(tmp_path / "a.png")
    seen = assert_equals_transformers(real_hub(name), tmp_path / "a.png").media.seen
    assert seen[100, 5].tolist() == ([255, 0, 0] if name == VIT else [0, 0, 255])  # DINOv2 crops the red away
    assert name != VIT or attnlab.load(real_hub(name), "cpu").trace(image=CLOCK).target == "analog clock"


def test_whisper_equals_transformers_and_records_its_encoder_only_when_asked(real_hub, tmp_path):
    model, site = attnlab.load(folder := real_hub(WHISPER), "cpu"), Site("encoder", 2, "self", "weights")
    stock, processor = (
        type(model.network).from_pretrained(folder, attn_implementation="eager"),
        hf.AutoProcessor.from_pretrained(folder),
    )
    features = processor(read_sound(CLIP, 16000), sampling_rate=16000, return_tensors="pt")
    trace = model.trace(audio=CLIP, record=[site, *(Site("decoder", 3, "cross", name) for name in ("q", "k", "scale"))])
    with torch.no_grad():
        result = stock(**features, decoder_input_ids=torch.tensor([trace.target_ids]), output_attentions=True)
    assert trace.target == processor.decode(stock.generate(**features)[0], skip_special_tokens=True).strip()
    for kind in ("decoder", "cross"):
        np.testing.assert_allclose(trace.attention(kind), torch.cat(result[f"{kind}_attentions"]), atol=1e-5)
    np.testing.assert_allclose(trace[site], result.encoder_attentions[2][0], atol=1e-5)
    q, k, scale = (trace[Site("decoder", 3, "cross", name)] for name in ("q", "k", "scale"))
    np.testing.assert_allclose(
        torch.tensor(q @ k.transpose(0, 2, 1) / 8).softmax(-1), trace.attention("cross")[3], atol=1e-4
    )
    assert scale == 0.125
    assert (plain := model.trace(audio=CLIP)).kinds == ["decoder", "cross"]
    assert model.trace(audio=CLIP, ablate=[("cross", 3, each) for each in range(6)]).target != plain.target
    cli("inspect", "--audio", CLIP, "--model", folder, "--output", tmp_path / "a.npz")
    assert attnlab.load_trace(tmp_path / "a.npz").attention("cross").shape[-1] == 1500
    cli(
        "inspect",
        "--audio",
        CLIP,
        "--model",
        folder,
        "--attention",
        "encoder",
        "--layer",
        2,
        "--head",
        1,
        "--output",
        tmp_path / "a.png",
    )


def test_words_lie_where_the_synthesiser_put_them_after_a_silence(real_hub, tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_bytes(np.append(np.zeros(32000), read_sound(CLIP, 16000)), 16000))
    model = attnlab.load(real_hub(WHISPER), "cpu")
    trace = model.trace(audio=tmp_path / "a.wav")
    heard = Heard.of(trace, trace.media)
    middles = {word: 0.02 * np.mean(each) - 2 for word, each in zip(heard.words, stretches(heard.aligned), strict=True)}
    spoken = {"girl": (0.27, 0.57), "has": (0.57, 0.8), "read": (0.8, 1.01), "book": (1.35, 1.7)}  # from flite -psdur
    assert all(start < middles[word] < end for word, (start, end) in spoken.items()), middles
    assert len(set(heard.aligning) & set(model.alignment_heads)) >= 4


def test_every_view_of_thirty_seconds_is_under_five_megabytes(real_hub):
    upload = store_upload([("a.wav", wav_bytes(np.tile(read_sound(CLIP, 16000), 9)[: 30 * 16000], 16000))])
    for view in ("time", "grid", "listening"):
        blocks = build("heads", {"model": real_hub(WHISPER), "media": upload, "view": view})
        charts = sum(len(plotly.io.json.to_json_plotly(each.figure)) for each in blocks if isinstance(each, Chart))
        assert 0 < charts + sum(len(each.wav) for each in blocks if isinstance(each, Audio)) < 5e6


def test_a_protein_reads_as_a_sentence(real_hub):
    assert "Encoder, layer" in findings("heads", model=real_hub(ESM))[0]
