import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from pixelproof.errors import InputError
from pixelproof.formats import images
from pixelproof.formats.images import read_picture

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (24, 32, 3), dtype=np.uint8))


def saved(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def shown(data):
    picture = read_picture(data)
    assert picture.original == data
    return Image.open(io.BytesIO(picture.shown)).convert("RGB")


def two_pixels(mode, first, second):
    image = Image.new(mode, (2, 1), first)
    image.putpixel((1, 0), second)
    return image


def pixels(image):
    return [image.getpixel((x, 0)) for x in range(2)]


def test_transparency_is_shown_on_white():
    data = saved(two_pixels("RGBA", (0, 0, 0, 0), (255, 0, 0, 255)))
    assert pixels(shown(data)) == [(255, 255, 255), (255, 0, 0)]


def test_white_ink_on_a_clear_ground_is_shown_on_black():
    assert pixels(shown(saved(two_pixels("LA", (0, 0), (255, 255))))) == [(0, 0, 0), (255, 255, 255)]


@pytest.mark.parametrize("opacity", [255, 100])
@pytest.mark.parametrize("inks", [(255, 0), (250, 20), (255, 0, 128), range(256)])
def test_every_ink_shows_on_the_ground(inks, opacity):
    image = Image.new("LA", (300, 300))
    image.paste((inks[0], opacity), (1, 1, 200, 200))
    for x, level in enumerate(inks, 1):
        image.putpixel((x, 0), (level, opacity))
    ground, *marks = np.asarray(shown(saved(image)), dtype=int)[0, : len(inks) + 1]
    assert np.abs(marks - ground).max(axis=1).min() > 30 * opacity / 255


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_a_palette_keeps_its_colours_and_its_clear_entry(format):
    image = two_pixels("P", 0, 1)
    image.putpalette([9, 9, 9, 0, 90, 200])
    assert pixels(shown(saved(image, format, transparency=0))) == [(255, 255, 255), (0, 90, 200)]


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_16_bit_grey_is_scaled_and_not_clipped(format):
    assert pixels(shown(saved(two_pixels("I;16", 0x4040, 0xFFFF), format))) == [(64,) * 3, (255,) * 3]


def test_12_bits_in_a_16_bit_file_are_not_shown_nearly_black():
    assert pixels(shown(saved(two_pixels("I;16", 0x404, 0xFFF)))) == [(64,) * 3, (255,) * 3]


def test_16_bit_grey_keeps_its_clear_level():
    data = saved(two_pixels("I;16", 0x4040, 0x8080), transparency=0x4040)
    assert pixels(shown(data)) == [(255,) * 3, (128,) * 3]


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "TIFF"])
def test_exif_rotation_is_applied(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # turn clockwise
    image = Image.new("RGB", (64, 32), "white")
    image.paste("black", (0, 0, 32, 32))
    upright = shown(saved(image, format, exif=exif)).convert("L")
    assert upright.size == (32, 64)
    assert upright.getpixel((16, 8)) < 20 < 235 < upright.getpixel((16, 56))


@pytest.mark.parametrize(
    ("format", "options"), [("PNG", {}), ("JPEG", {}), ("JPEG", {"progressive": True}), ("WEBP", {})]
)
def test_the_shown_copy_has_the_same_pixels_and_no_metadata(format, options):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.ImageDescription] = "SECRET"
    text.add_text("answer", "SECRET")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = saved(NOISE, format, exif=exif, pnginfo=text, comment="SECRET", icc_profile=profile, **options)
    data += b"SECRET"
    assert b"SECRET" not in read_picture(data).shown and not read_picture(data).redrawn
    assert read_picture(read_picture(data).shown).shown == read_picture(data).shown
    assert shown(data).tobytes() == Image.open(io.BytesIO(data)).tobytes()
    assert "icc_profile" not in shown(data).info


def test_files_that_show_the_same_have_one_pixel_hash():
    assert len({read_picture(saved(NOISE, format)).pixels_sha256 for format in ("PNG", "BMP", "TIFF")}) == 1


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")  # pytest drops our own filter
@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"])
def test_a_damaged_file_is_refused_or_still_shows(format):
    data, random = saved(NOISE, format), np.random.default_rng(1)
    with pytest.raises(InputError):
        read_picture(data[: len(data) // 2])
    for _ in range(60):
        damaged = bytearray(data)
        damaged[random.integers(200)] = random.integers(256)
        try:
            picture = read_picture(bytes(damaged))
        except InputError:
            continue
        assert shown(bytes(damaged)).size == (picture.width, picture.height)


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_PIXELS", "over 100 pixels"), ("MAX_BYTES", "file has over")]
)
def test_an_image_past_a_limit_is_refused(monkeypatch, limit, cause):
    monkeypatch.setattr(images, limit, 100)
    with pytest.raises(InputError, match=cause):
        read_picture(saved(NOISE))


def test_svg_is_no_image():
    with pytest.raises(InputError, match="not a PNG"):
        read_picture(b"<svg/>")


def photograph():
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 40, 3), dtype=np.uint8))
    return grain.resize((400, 300), Image.Resampling.BICUBIC)


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize(
    ("format", "mode", "options"),
    [
        ("JPEG", "RGB", {"quality": 90}),
        ("JPEG", "L", {"quality": 30}),
        ("JPEG", "CMYK", {}),
        ("MPO", "RGB", {"save_all": True, "append_images": [NOISE]}),
        ("WEBP", "RGB", {"quality": 50}),
        ("WEBP", "RGBA", {}),
    ],
)
def test_a_lossy_original_is_shown_at_no_more_than_twice_its_size(format, mode, options, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.ImageDescription] = orientation, "SECRET"
    data = saved(photograph().convert(mode), format, exif=exif, comment="SECRET", **options)
    picture = read_picture(data)
    assert len(picture.shown) <= 2 * len(data) and b"SECRET" not in picture.shown
    assert Image.open(io.BytesIO(picture.shown)).get_format_mimetype() == picture.shown_type
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
    assert np.abs(np.asarray(shown(data), dtype=int) - np.asarray(upright)).mean() < 4


@pytest.mark.parametrize(("format", "options"), [("WEBP", {"lossless": True}), ("TIFF", {}), ("BMP", {})])
def test_a_lossless_original_stays_exact(format, options):
    assert shown(saved(photograph(), format, **options)).tobytes() == photograph().tobytes()
