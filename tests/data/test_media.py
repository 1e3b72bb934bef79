"""Pictures and sounds as people have them give the same as clean ones."""

import wave

import av
import numpy as np
import pytest
from PIL import Image

from attnlab import LabError
from attnlab.data.media import read_picture, read_sound, wav_bytes
from support import cli

PICTURE = Image.fromarray(
    np.kron(
        [[[200, 30, 30], [30, 200, 30], [255, 255, 255]]] * 2 * np.array([1, 0.5])[:, None, None], np.ones((16, 16, 1))
    ).astype(np.uint8)
)


def phone(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    PICTURE.rotate(90, expand=True).save(path, "JPEG", exif=exif, quality=100, subsampling=0)


def transparent(path):
    pixels = np.array(PICTURE.convert("RGBA"))
    pixels[:16, 32:] = 0
    Image.fromarray(pixels).save(path, "PNG")


@pytest.mark.parametrize(
    "save",
    [
        phone,
        transparent,
        lambda path: PICTURE.convert("CMYK").save(path, "JPEG", quality=100),
        lambda path: PICTURE.save(path, "WEBP", lossless=True),
        lambda path: PICTURE.quantize().save(path, "PNG"),
        lambda path: PICTURE.save(path, "GIF", save_all=True, append_images=[PICTURE.rotate(180)]),
        lambda path: PICTURE.save(path, "TIFF", compression="tiff_lzw"),
        lambda path: PICTURE.save(path, "BMP"),
    ],
)
def test_a_picture_is_the_same_however_it_was_saved(tmp_path, save):
    save(path := tmp_path / "a.png")  # and whatever it is called
    np.testing.assert_allclose(np.array(read_picture(path), int), np.array(PICTURE), atol=3)


def test_grey_of_16_bits_stays_grey(tmp_path):
    Image.fromarray(np.full((4, 4), 128 * 257, np.uint16)).save(path := tmp_path / "a.png")
    assert read_picture(path).getpixel((0, 0)) == (128, 128, 128)


def test_a_picture_is_refused_by_its_header(tmp_path):
    Image.new("1", (8000, 7000)).save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(LabError, match="more than 50 megapixels"):
        read_picture(path)
    PICTURE.save(path, "PPM")
    with pytest.raises(LabError, match="not a JPEG, PNG"):
        read_picture(path)
    PICTURE.save(path)
    path.write_bytes(path.read_bytes()[:70])
    with pytest.raises(LabError, match=r"Cannot read a\.png"):
        read_picture(path)


def save_tone(path, codec, rate, seconds=1.0):
    """440 Hz in the left channel alone, after half a second of silence."""
    times = np.arange(round(rate * seconds)) / rate
    left = 0.8 * np.sin(2 * np.pi * 440 * times) * (times > 0.5)
    frame = av.AudioFrame.from_ndarray(np.array([left, 0 * left], np.float32), "fltp", "stereo")
    frame.rate = rate
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, rate=rate, layout="stereo")
        file.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_s24le", 8000),
        ("a.flac", "flac", 96000),
        ("a.mp3", "mp3", 44100),
        ("a.ogg", "libopus", 48000),
        ("a.m4a", "aac", 44100),
        ("a.aac", "aac", 48000),
        ("a.webm", "libopus", 48000),
        ("a.aiff", "pcm_s16be", 8000),
    ],
)
def test_a_sound_is_the_same_in_any_format_and_at_any_rate(tmp_path, name, codec, rate):
    save_tone(path := tmp_path / name, codec, rate)
    sound = read_sound(path, 16000)
    assert len(sound) == pytest.approx(16000, abs=900)
    assert np.abs(sound[:7000]).max() < 0.01
    tone = sound[9000:15000]
    assert np.abs(np.fft.rfft(tone)).argmax() * 16000 / 6000 == pytest.approx(440, abs=3)
    assert tone.std() == pytest.approx(0.4 / 2**0.5, rel=0.05)


def test_a_sound_that_cannot_be_used_says_why(tmp_path):
    (tmp_path / "long.wav").write_bytes(wav_bytes(np.zeros(31 * 8000), 8000))
    (tmp_path / "empty.wav").write_bytes(wav_bytes(np.zeros(0), 8000))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile long.wav\n", encoding="utf-8")
    save_tone(tmp_path / "a.au", "pcm_s16be", 8000)
    causes = {
        "long.wav": "longer than 30 seconds",
        "empty.wav": "no sound",
        "list.wav": "not a WAV",
        "a.au": "not a WAV",
        "gone.wav": "Cannot read",
    }
    for name, cause in causes.items():
        with pytest.raises(LabError, match=cause):
            read_sound(tmp_path / name, 16000)


def test_channels_in_opposite_phase_do_not_cancel(tmp_path):
    tone = (10_000 * np.sin(np.arange(16000) / 5)).astype("<i2")
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.stack([tone, -tone], axis=1).tobytes())
    np.testing.assert_allclose(read_sound(tmp_path / "a.wav", 16000), tone / 32768, atol=1e-4)


def test_what_is_too_large_is_refused_before_the_model_is_looked_for_and_with_no_warning(tmp_path, recwarn):
    Image.new("1", (10_000, 10_000)).save(tmp_path / "a.png")
    (tmp_path / "a.wav").write_bytes(wav_bytes(np.zeros(31 * 8000), 8000))
    for option, name, cause in (("--image", "a.png", "50 megapixels"), ("--audio", "a.wav", "30 seconds")):
        with pytest.raises(LabError, match=cause):
            cli("inspect", option, tmp_path / name, "--model", "no-such-model", "--output", tmp_path / "out.png")
    assert not [each for each in recwarn if each.category is Image.DecompressionBombWarning]
