"""Pictures and sounds, as people have them."""

import io
import warnings
import wave
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from attnlab.data.text import cannot_read
from attnlab.errors import LabError
from attnlab.i18n import _
from attnlab.trace import Array

PICTURE_FORMATS, MOST_PIXELS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP"), 50_000_000
SOUND_FORMATS, MOST_SECONDS = ("wav", "flac", "mp3", "ogg", "mov", "matroska", "aac", "aiff"), 30  # with M4A and WebM
_PADDING = 0.15  # seconds that MP3 and M4A may add


class MediaFile(str):
    """Stands where a text would. It reads as the file's name, so that no trace or page tells its path."""

    path: Path
    kind: str  # patches or frames

    def __new__(cls, path: Path, kind: str) -> Self:
        name = super().__new__(cls, path.name)
        name.path, name.kind = path, kind
        return name

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.path, self.kind

    def __eq__(self, other: object) -> bool:
        return self.path == other.path if isinstance(other, MediaFile) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()


def read_picture(path: Path) -> Any:
    """Upright, in RGB, with anything transparent on white."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    too_large = LabError(
        _("{name} has more than {most} megapixels. Make it smaller.").format(name=path.name, most=MOST_PIXELS // 10**6)
    )
    try:
        # Pillow warns of a large picture, which is refused here.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=PICTURE_FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_large
            picture = ImageOps.exif_transpose(opened)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        message = _(
            "{name} is not a JPEG, PNG, WebP, GIF, TIFF or BMP picture. Save it as one; "
            "an iPhone's HEIC must be converted."
        )
        raise LabError(message.format(name=path.name)) from None
    except (OSError, SyntaxError) as error:  # Pillow's word for a broken PNG
        raise cannot_read(Path(path.name), error) from error
    if picture.mode[0] in "IF":  # grey of 16 bits or of floats, which converting would clip
        grey = np.nan_to_num(np.asarray(picture, np.float64)).clip(min=0)
        white = 1 if picture.mode == "F" else 65535
        picture = Image.fromarray((255 * grey / max(white, grey.max())).round().astype(np.uint8))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")


def _mixed(channels: Array) -> Array:
    """The mean. A channel in opposite phase, as a miswired cable gives, is turned over first, or it would cancel."""
    loudest = channels[np.square(channels).sum(axis=1).argmax()]
    return np.where((channels @ loudest < 0)[:, None], -channels, channels).mean(axis=0)


def read_sound(path: Path, rate: int) -> Array:
    """In one channel, with `rate` samples a second."""
    import av

    wrong = LabError(
        _("{name} is not a WAV, FLAC, MP3, OGG, M4A, AAC, WebM or AIFF sound. Save it as one.").format(name=path.name)
    )
    too_long = LabError(
        _("{name} is longer than {most} seconds. Cut it shorter.").format(name=path.name, most=MOST_SECONDS)
    )
    parts: list[Array] = []
    try:
        # The list also keeps out playlists, which would open other files.
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"format_whitelist": ",".join(SOUND_FORMATS)}) as opened,
        ):
            if not opened.streams.audio:
                raise wrong
            # A bare AAC stream's duration is only a guess from its first frames.
            if opened.format.name != "aac" and (opened.duration or 0) / av.time_base > MOST_SECONDS + _PADDING:
                raise too_long
            resampler, count = av.AudioResampler("fltp", rate=rate), 0
            for frame in chain(opened.decode(audio=0), [None]):
                for each in resampler.resample(frame):
                    parts.append(each.to_ndarray())
                    if (count := count + each.samples) > (MOST_SECONDS + _PADDING) * rate:  # its header was wrong
                        raise too_long
    except LabError:
        raise
    except (av.FFmpegError, ValueError):
        raise wrong from None
    except OSError as error:
        raise cannot_read(Path(path.name), error) from error
    if not parts:
        raise LabError(_("{name} holds no sound.").format(name=path.name))
    return _mixed(np.nan_to_num(np.concatenate(parts, axis=1))[:, : MOST_SECONDS * rate])


def wav_bytes(sound: Array, rate: int) -> bytes:
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return content.getvalue()
