"""Fields with known exponents, and the ways in which instruments spoil them. Each takes a random generator."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw
from scipy import fft, ndimage


def standard(image):
    return (image - image.mean()) / image.std()


def surface(rng, side=512, hurst=0.5):
    return integrated(np.ones((2 * side, 2 * side)), hurst, rng)


def frequencies(side):
    f = np.hypot(fft.fftfreq(side)[:, None], fft.rfftfreq(side))
    f[0, 0] = np.inf
    return f


def integrated(flux, hurst, rng):
    """White noise times `flux`, integrated in Fourier space and cropped so that it does not wrap."""
    side = len(flux) // 2
    noise = fft.rfft2(flux * rng.standard_normal(flux.shape))
    return standard(fft.irfft2(noise * frequencies(2 * side) ** (-1 - hurst))[:side, :side])


def random_walk(rng, c2, side=512, hurst=0.5):
    """The flux is the exponential of a log-correlated field: τ_p = (H − c2)·p + c2·p²/2."""
    white = fft.rfft2(rng.standard_normal((2 * side, 2 * side)))
    return integrated(np.exp(fft.irfft2(white * np.sqrt(-c2 / (2 * np.pi)) / frequencies(2 * side))), hurst, rng)


def log_poisson(rng, c2, beta=0.7, side=512, hurst=0.5):
    """The flux is multiplied by β inside each of a scale-free scatter of discs, on no grid."""
    whole, rate, step = 2 * side, -c2 / np.log(beta) ** 2, np.log(2) / 2
    counts = 0
    distance = np.hypot(*np.meshgrid(*[fft.fftfreq(whole) * whole] * 2))
    for radius in np.exp(np.arange(-0.5, np.log(side), step)):
        disc = distance <= radius
        counts = counts + fft.rfft2(rng.poisson(rate * step / disc.sum(), disc.shape)) * fft.rfft2(disc)
    return integrated(beta ** np.rint(fft.irfft2(counts)), hurst, rng)


@cache
def _embedding(side, hurst):
    axis = fft.fftfreq(3 * side) * 2
    r = np.hypot(axis[:, None], axis).clip(max=1)
    return np.sqrt(fft.rfft2(1 - hurst - r ** (2 * hurst) + hurst * r**2).real.clip(0))


def point_samples(rng, hurst, side=512):
    """Exact samples of a continuous Brownian surface with H ≤ 0.75, by Stein's circulant embedding."""
    field = fft.irfft2(fft.rfft2(rng.standard_normal((3 * side, 3 * side))) * _embedding(side, hurst))[:side, :side]
    down, across = rng.standard_normal((2, 1)) * np.sqrt(2 * hurst) * np.arange(side) / (1.5 * side)
    return field + down[:, None] + across


def broken(rng, fine, coarse, wavelength, side=512):
    """A surface with one H below a wavelength and another above it."""
    f = frequencies(2 * side) * wavelength
    amplitude = f ** -(1 + np.where(f > 1, fine, coarse))
    amplitude[0, 0] = 0
    return standard(fft.irfft2(fft.rfft2(rng.standard_normal((2 * side, 2 * side))) * amplitude)[:side, :side])


def rolled_off(rng, hurst=0.8, length=4, side=512):
    """Heights with the spectrum (1 + q²ξ²)^−(1+H), which is flat beyond the correlation length ξ."""
    amplitude = (1 + (2 * np.pi * length * frequencies(side)) ** 2) ** (-(1 + hurst) / 2)
    return standard(fft.irfft2(fft.rfft2(rng.standard_normal((side, side))) * amplitude))


def sky_and_ground(rng):
    """A smooth, bright single fractal above a rough one."""
    scene = surface(rng, hurst=0.2)
    scene[:200] = 3 + surface(rng, hurst=0.8)[:200] / 10
    return scene


def cells_on_black(rng, count=25, side=512):
    """Photon counts of plain discs, 24 to 44 px wide, on a dark ground."""
    draw = ImageDraw.Draw(page := Image.new("F", (side, side), 20))
    for _ in range(count):
        draw.circle(tuple(rng.uniform(30, side - 30, 2)), rng.uniform(12, 22), 2020)
    return rng.poisson(blurred(np.array(page), 1)).astype(np.uint16)


def regions(rng, discs, brightness, sigma, side=64):
    """Sixty surfaces of deviation 1 that stand `brightness` above the ground, then blurred; and their labels."""
    outline = np.pad(radii(np.empty((side, side))) <= (1 if discs else 2), 8)
    tiles = [[outline * np.pad(brightness + surface(rng, side), 8) for _ in range(10)] for _ in range(6)]
    image = blurred(np.block(tiles), sigma)
    return image + rng.normal(0, 0.02, image.shape), np.kron(np.arange(1, 61).reshape(6, 10), outline).astype(np.uint8)


def blurred(image, sigma):
    return ndimage.gaussian_filter(image, sigma)


def sharpened(image):
    """By an unsharp mask of 1 px."""
    return image + (image - blurred(image, 1))


def binned(image):
    rows, columns = (length // 2 for length in image.shape)
    return image[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2).mean(axis=(1, 3))


def scarred(image, rng, count=30):
    """With streaks along scan lines, 1 or 2 px thick and 1 to 3 deviations high, where a probe lost the surface."""
    streaks = np.zeros(image.shape)
    for length in rng.integers(20, 120, count):
        top, left = rng.integers(0, np.subtract(image.shape, (0, length)))
        streaks[top : top + rng.choice((1, 2)), left : left + length] += rng.uniform(1, 3)
    return image + image.std() * streaks


def under_tip(heights, radius=30, reach=20):
    """As a parabolic tip of that radius traces them. Heights and radius are in pixels."""
    profile = -(np.arange(-reach, reach + 1.0)[None] ** 2) / (2 * radius)
    along = ndimage.grey_dilation(heights, structure=profile, mode="nearest")
    return ndimage.grey_dilation(along, structure=profile.T, mode="nearest")


def speckled(image, rng, looks=4, grain=1.5):
    """Lit coherently: each look is the intensity of a complex Gaussian field."""
    intensity = sum(blurred(rng.standard_normal(image.shape), grain) ** 2 for _ in range(2 * looks))
    return np.maximum(1 + standard(image) / 4, 0.02) * intensity


def noisy(image, share, rng):
    return image + share * image.std() * rng.standard_normal(image.shape)


def photon_noise(image, share, rng):
    """Counts whose noise, at the mean brightness, is that share of the deviation."""
    light = np.maximum(4 + standard(image), 0)
    return rng.poisson(light * 4 / share**2).astype(float)


def grey(image, deviation=30):
    return np.clip(np.rint(128 + deviation * standard(image)), 0, 255).astype(np.uint8)


def full_range(image):
    """In 8 bits, with nothing clipped."""
    return np.rint(255 * (image - image.min()) / np.ptp(image)).astype(np.uint8)


def jpeg(pixels, quality=75):
    Image.fromarray(pixels).save(stream := io.BytesIO(), "JPEG", quality=quality)
    return np.array(Image.open(stream))


def radii(image):
    """The distance from the centre, as a share of half the side."""
    return np.hypot(*np.meshgrid(*[np.linspace(-1, 1, length) for length in image.shape[::-1]]))


def in_disc(image, outside=np.nan):
    return np.where(radii(image) < 0.98, image, outside)


def with_gaps(image, share, rng, value=np.nan):
    return np.where(rng.random(image.shape) < share, value, image)


def with_lake(image, value):
    return np.where(np.roll(radii(image), (-50, 40), (0, 1)) < 0.16, value, image)


def vignetted(image):
    return (4 + image) * (1 + 0.5 * radii(image) ** 2) ** -2


def annotated(pixels, strip):
    """With a scale bar burnt in, alone or in a strip of text."""
    picture = Image.fromarray(pixels).copy()
    draw, (width, height) = ImageDraw.Draw(picture), picture.size
    if strip:
        draw.rectangle((0, height - 48, width - 1, height - 1), fill=0, outline=255)
        draw.text((10, height - 42), "10.0 kV   x 5000   WD 8 mm", 255, font_size=16)
    draw.rectangle((width - 130, height - 18, width - 30, height - 13), fill=255)
    draw.text((width - 100, height - 42), "2 um", 255, font_size=18)
    return np.array(picture)


def rendered(image, colour_map):
    from matplotlib import colormaps

    return colormaps[colour_map]((image - image.min()) / np.ptp(image), bytes=True)[..., :3]


def palette(colour_map):
    """As a TIFF holds it."""
    return 257 * rendered(np.arange(256), colour_map).T.astype(np.uint16)


def directional(rng, along, across, degrees=0, side=512):
    """H is `along` for variation in that direction, anticlockwise from the x axis, and `across` at right angles."""
    turns = np.arctan2(-fft.fftfreq(2 * side)[:, None], fft.rfftfreq(2 * side)) - np.radians(degrees)
    amplitude = (frequencies(2 * side) / 0.05) ** -(1 + along + (across - along) * np.sin(turns) ** 2)
    return standard(fft.irfft2(fft.rfft2(rng.standard_normal((2 * side, 2 * side))) * amplitude)[:side, :side])
