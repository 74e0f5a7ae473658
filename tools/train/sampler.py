"""Draws pairs of patches that show the same skin on two simulated sensors."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np
from conditions import Conditions
from corpus import FLOW_PITCH, Finger, Flow
from front_end import Array, FrontEnd

# Width and height: small, swipe and part of a full sensor.
SENSORS = ((128, 128), (128, 128), (144, 224), (208, 208), (208, 208))
WARP_PITCH = 8
SPACINGS = (11, 16, 27)
ALIKE_ALONG = 18
ALIKE_ACROSS = 5
RESHAPING = 0.8
# How far along a ridge a probe's anchor usually lies from the nearest enrolled one.
SLIP = 3.6
SAME_RIDGE = 3.2
MARGIN = 5


@dataclass
class Pairs:
    first: Array
    second: Array
    finger: int
    alike: Array  # which anchors lie too close on one ridge to be told apart


def rotation(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]], np.float32)


def look_up(table: Array, points: Array) -> Array:
    maps = points.astype(np.float32).reshape(1, -1, 2)
    values = cv2.remap(table, maps, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(*points.shape[:-1], -1)


class View:
    """A simulated sensor, given by where each knot of a coarse grid over it lies in a scan."""

    def __init__(self, knots: Array) -> None:
        self.knots = knots.astype(np.float32)
        self.size = (knots.shape[1] * WARP_PITCH, knots.shape[0] * WARP_PITCH)
        steps = [np.diff(self.knots, axis=axis).mean((0, 1)) for axis in (1, 0)]
        self.jacobian = np.array(steps).T / WARP_PITCH

    def render(self, scan: Array) -> Array:
        maps = cv2.resize(self.knots, self.size, interpolation=cv2.INTER_LINEAR)
        paper = float(scan[2, ::16].max())
        return cv2.remap(scan, maps, None, cv2.INTER_LINEAR, borderValue=paper)

    def to_scan(self, points: Array) -> Array:
        return look_up(self.knots, (points + 0.5) / WARP_PITCH - 0.5)

    def from_scan(self, targets: Array) -> Array:
        back = np.linalg.inv(self.jacobian).T
        points = np.broadcast_to(np.array(self.size) / 2, targets.shape)
        for _ in range(4):
            points = points + (targets - self.to_scan(points)) @ back
        return points

    def holds(self, points: Array) -> Array:
        return ((points > MARGIN) & (points < np.array(self.size) - MARGIN)).all(1)


def local_turn(flow: Flow, row: int, column: int) -> Array:
    near = flow.positions[max(row - 3, 0) : row + 4, max(column - 3, 0) : column + 4]
    across, down = np.diff(near, axis=1).mean((0, 1)), np.diff(near, axis=0).mean((0, 1))
    return rotation(np.arctan2(across[1] - down[0], across[0] + down[1]))


class Sampler:
    def __init__(self, front: FrontEnd, seed: int, severity: float = 1) -> None:
        self.front = front
        self.rng = np.random.default_rng(seed)
        self.conditions = Conditions(self.rng)
        self.severity = severity
        self.latent = np.zeros((8, 8), np.uint8)

    def bumps(self, shape: tuple[int, ...], knots: int, height: float) -> Array:
        coarse = self.rng.standard_normal((knots, knots, 2), np.float32) * np.float32(height)
        return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)

    def touch(self) -> Array:
        """A sensor's knots on the skin, round the origin, as one touch distorts them."""
        rng, severity = self.rng, self.severity
        width, height = SENSORS[rng.integers(len(SENSORS))]
        y, x = np.mgrid[0:height:WARP_PITCH, 0:width:WARP_PITCH]
        knots = np.stack([x - width / 2, y - height / 2], -1).astype(np.float32)
        if height > width:
            wave = y[:, 0] * rng.uniform(0.015, 0.045)
            speed = rng.uniform(-0.08, 0.08) + 0.09 * np.sin(wave + rng.uniform(0, 7))
            knots[..., 1] += (np.cumsum(speed) * WARP_PITCH)[:, None]
            knots[..., 0] += 4 * np.sin(wave + rng.uniform(0, 7))[:, None]
        knots += self.bumps(knots.shape, 4, rng.uniform(0, 2.4) * severity) + rng.normal(0, 16, 2)
        stretch = np.eye(2) + rng.normal(0, 0.03 * severity, (2, 2))
        return knots @ (stretch @ rotation(rng.uniform(0, 2 * np.pi))).astype(np.float32)

    def views(self, flow: Flow) -> tuple[View, View]:
        """Both get one more warp in common, which makes a new finger of an old one."""
        rng = self.rng
        rows, columns = np.nonzero(flow.known)
        # The middle of the finger matters most: it is what a small sensor sees.
        drawn = rng.integers(len(rows), size=2)
        pick = drawn[np.hypot(rows[drawn] - rows.mean(), columns[drawn] - columns.mean()).argmin()]
        row, column = rows[pick], columns[pick]
        shape = (np.eye(2) + rng.normal(0, 0.06 * RESHAPING, (2, 2))) * 2 ** rng.normal(0, 0.12)
        shape = shape.astype(np.float32)
        bumps = self.bumps((40, 40), 5, rng.uniform(0, 7 * RESHAPING))
        first, second = (
            (knots + look_up(bumps, knots / 8 + 20)) @ shape
            for knots in (self.touch(), self.touch())
        )
        return (
            View(first + np.array([column, row]) * FLOW_PITCH),
            View(second @ local_turn(flow, row, column).T + flow.positions[row, column]),
        )

    def spread_points(self, view: View) -> Array:
        width, height = view.size
        spacing = int(self.rng.choice(SPACINGS))
        y, x = np.mgrid[0:height:spacing, 0:width:spacing]
        points = np.stack([x, y], -1).reshape(-1, 2) + self.rng.uniform(0, spacing, 2)
        points = points[view.holds(points)]
        # A few clusters, so that every anchor has neighbours to be told from.
        centres = points[self.rng.integers(len(points), size=6)]
        return points[np.linalg.norm(points[:, None] - centres, axis=2).min(1).argsort()]

    def scan(self, view: View, image: Array, severity: float) -> Array:
        return self.conditions.apply(view.render(image), self.latent, severity * self.severity)

    @staticmethod
    def carry(flow: Flow, first: View, second: View, points: Array) -> tuple[Array, Array]:
        """Where points of the first view lie in the second, and whether that is known."""
        on_grid = first.to_scan(points) / FLOW_PITCH
        there = second.from_scan(look_up(flow.positions, on_grid))
        known = look_up(np.pad(flow.known, 1).astype(np.float32), on_grid + 1)[:, 0] > 0.7
        return there, known & second.holds(there)

    def pairs(self, finger: Finger, most: int = 20) -> Pairs | None:
        flow = finger.flows[self.rng.integers(len(finger.flows))]
        if not flow.known.any():
            return None
        first, second = self.views(flow)
        here = self.spread_points(first)
        here = here[self.carry(flow, first, second, here)[1]][:most]
        if len(here) < 3:
            return None

        # Two real impressions already differ, and need less help than two copies of one.
        severity = 1.7 if flow.source == flow.target else 0.8
        invert = np.uint8(255 if self.rng.random() < 0.15 else 0)
        source, target = finger.images[flow.source], finger.images[flow.target]
        a = self.front.cut(self.scan(first, source, severity) ^ invert, here)
        along = self.rng.normal(0, SLIP, (len(here), 1)) * a.normals[:, ::-1] * (-1, 1)
        marks = np.concatenate([a.anchors, a.anchors + along, a.anchors + a.normals])
        there, further, across = np.split(self.carry(flow, first, second, marks)[0], 3)
        b = self.front.cut(self.scan(second, target, severity) ^ invert, further)
        self.latent = source

        opposed = ((across - there) * b.normals).sum(1) < 0
        b.patches[opposed] = b.patches[opposed, ::-1, ::-1, ::-1]
        # Where the flow is half a ridge out, the second anchor may have landed on the wrong one.
        same_ridge = np.hypot(*(b.anchors - further).T) < SAME_RIDGE
        both = a.covered & b.covered & same_ridge
        apart = a.anchors[both, None] - a.anchors[both]
        alike = np.abs((apart * a.normals[both]).sum(2)) < ALIKE_ACROSS
        alike &= np.linalg.norm(apart, axis=2) < ALIKE_ALONG
        name = zlib.crc32(finger.name.encode())
        return Pairs(a.patches[both], b.patches[both], name, alike | alike.T)

    def lone_patches(self, image: Array) -> Array:
        view = View(self.touch() * 2 ** self.rng.normal(0, 0.2) + np.array(image.shape) / 2)
        scan = self.scan(view, image, float(self.rng.choice((0, 1.5))))
        return self.front.cut(scan, self.spread_points(view)[:12]).patches
