"""What skin and sensors do to a print: wet, dry, scarred, blurred, overlaid, cut off."""

import cv2
import numpy as np
from front_end import Array


class Conditions:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.noises: dict[float, Array] = {}

    def noise(self, shape: tuple[int, ...], grain: float) -> Array:
        """Unit noise with features of about `grain` pixels, cut from one large sheet."""
        if grain not in self.noises:
            sheet = cv2.GaussianBlur(
                self.rng.standard_normal((2048, 2048), np.float32), None, grain
            )
            self.noises[grain] = sheet / sheet.std()
        y, x = self.rng.integers(0, 2048 - max(shape), 2)
        return self.noises[grain][y : y + shape[0], x : x + shape[1]]

    def patchy(self, shape: tuple[int, ...]) -> Array:
        return np.clip(self.noise(shape, 22) * 0.4 + self.rng.uniform(0.1, 0.9), 0, 1)

    def wet(self, image: Array) -> Array:
        side = int(self.rng.choice((3, 3, 5)))
        thick = cv2.erode(image, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
        return image + (thick - image) * self.patchy(image.shape)

    def thin(self, image: Array) -> Array:
        side = int(self.rng.choice((3, 3, 5)))
        thin = cv2.dilate(image, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))
        return image + (thin - image) * self.patchy(image.shape)

    def dry(self, image: Array) -> Array:
        paper = cv2.dilate(image, np.ones((9, 9), np.uint8))
        grain = float(self.rng.choice((1.0, 1.5, 2.2)))
        gaps = self.noise(image.shape, grain) * 0.7 + self.patchy(image.shape) * 1.7 - 0.8
        return image + (paper - image) * np.clip(gaps, 0, 1)

    def clipped(self, image: Array) -> Array:
        level = image.mean() + image.std() * self.rng.uniform(-0.6, 0.6)
        return 128 + 120 * np.tanh((image - level) * self.rng.uniform(0.7, 2.5) / (image.std() + 1))

    def scarred(self, image: Array) -> Array:
        image = image.copy()
        shade = float(image.max() if self.rng.random() < 0.75 else image.min())
        for _ in range(self.rng.integers(1, 6)):
            start = self.rng.uniform(0, 1, 2) * image.shape[::-1]
            ends = np.array([start, start + self.rng.normal(0, 70, 2)]).astype(int).tolist()
            cv2.line(image, ends[0], ends[1], shade, int(self.rng.integers(1, 5)))
        return image

    def lifted(self, image: Array) -> Array:
        """Part of the finger is off the glass, or drowned."""
        shade = image.max() if self.rng.random() < 0.7 else image.mean() - image.std()
        away = np.clip(self.noise(image.shape, 30) * 3 - self.rng.uniform(1, 4), 0, 1)
        return image + (shade - image) * away

    def blurred(self, image: Array) -> Array:
        return cv2.GaussianBlur(image, None, self.rng.uniform(0.6, 2.2))

    def noisy(self, image: Array) -> Array:
        grain = float(self.rng.choice((0.3, 1.0, 1.5)))
        return image + self.noise(image.shape, grain) * (image.std() * self.rng.uniform(0.05, 0.45))

    def apply(self, scan: Array, latent: Array, severity: float) -> Array:
        image = scan.astype(np.float32)
        for chance, change in (
            (0.2, self.wet),
            (0.15, self.thin),
            (0.25, self.dry),
            (0.2, self.clipped),
            (0.2, self.scarred),
            (0.2, self.lifted),
            (0.15, self.blurred),
            (0.3, self.noisy),
        ):
            if self.rng.random() < chance * severity:
                image = change(image).astype(np.float32, copy=False)
        if self.rng.random() < 0.04 * severity:
            ghost = cv2.getRectSubPix(latent, image.shape[::-1], np.array(latent.shape[::-1]) / 2)
            strength = self.rng.uniform(0.15, 0.4) * image.std() / (ghost.std() + 1)
            image += (ghost - np.float32(ghost.mean())) * np.float32(strength)
        return np.clip(image, 0, 255).astype(np.uint8)
