"""A phone's photo of a track, and the smallest page that can host the room editor."""

import io
import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
from PIL import Image

from goodbot.errors import InputError
from goodbot.web import rooms, site

MAT = 1.4, 1.0
CENTER, RADII = (0.62, 0.55), (0.5, 0.33)
"""The track is an ellipse, away from the middle so that a mirrored photo shows."""


def off_track(points):
    """About how many meters each point is from the middle of the tape."""
    scaled = (np.asarray(points) - CENTER) / RADII
    radius = np.linalg.norm(scaled, axis=-1).clip(1e-9)
    return abs(radius - 1) * radius / np.linalg.norm(scaled / RADII, axis=-1).clip(1e-9)


def photograph(seed=0, size=(1600, 1200), tilt=35, floor=225, tape=35):
    """The mat through a tilted pinhole camera, in uneven light; and its corners' pixels."""
    random = np.random.default_rng(seed)
    tilt, roll = np.radians([tilt, random.uniform(-12, 12)])
    ahead = np.array([0, np.sin(tilt), -np.cos(tilt)])
    level, down = np.array([1, 0, 0]), np.cross(ahead, [1, 0, 0])
    right, down = (
        level * np.cos(roll) + down * np.sin(roll),
        down * np.cos(roll) - level * np.sin(roll),
    )
    eye, focal, middle = (
        np.array([MAT[0] / 2, MAT[1] / 2, 0]) - 1.7 * ahead,
        0.85 * size[0],
        np.divide(size, 2),
    )

    columns, rows = np.meshgrid(*(np.arange(side) + 0.5 - side / 2 for side in size))
    rays = columns[..., None] * right + rows[..., None] * down + focal * ahead
    places = eye[:2] - rays[..., :2] * eye[2] / rays[..., 2:]
    is_mat = ((places > 0) & (places < MAT)).all(axis=-1)
    shades = np.where(is_mat, np.where(off_track(places) < 0.0095, tape, floor), 90)
    x, y = np.moveaxis(places, -1, 0)
    shadow = 1 - 0.35 / (1 + np.exp(((x + 0.5 * y - 0.7) / 0.04).clip(-50, 50)))
    light = (1 - 0.25 * x.clip(0, 2)) * shadow
    pixels = (shades * light + random.normal(0, 3, shades.shape))[..., None] * (1, 0.95, 0.85)

    corners = np.array([(0, MAT[1], 0), (*MAT, 0), (MAT[0], 0, 0), (0, 0, 0)]) - eye
    seen = focal * np.column_stack([corners @ right, corners @ down]) / (corners @ ahead)[:, None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), seen + middle


def as_a_phone_saves(image):
    """A JPEG that lies on its side, with a note that says so, and the maker's name."""
    exif, file = Image.Exif(), io.BytesIO()
    exif.update({0x0112: 6, 0x010F: "Phone maker"})
    image.transpose(Image.Transpose.ROTATE_90).save(file, "jpeg", exif=exif, quality=85)
    return file.getvalue()


_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Rooms</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="icons.svg">
<link rel="stylesheet" href="style.css"><link rel="stylesheet" href="editor.css">
<script type="module" src="host.js"></script><body></body></html>"""

_SCRIPT = """import { ask } from "./ask.js";
import { mountEditor } from "./editor.js";
window.editor = mountEditor(document.body, {
  room: await ask("open", {}),
  save: (room) => ask("save", room),
  findLine: (room) => ask("line", room),
  uploadPhoto: (file) => ask("upload", file),
  photoUrl: (name) => `photos/${name}`,
});"""


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, host, *arguments):
        self.host = host
        super().__init__(*arguments, directory=site.PAGE)

    def do_GET(self):
        if self.path == "/":
            self.answer(_PAGE.encode(), "text/html")
        elif self.path == "/host.js":
            self.answer(_SCRIPT.encode(), "text/javascript")
        elif self.path.startswith("/photos/"):
            path = rooms.photo_path(self.path.removeprefix("/photos/"), self.host.photos)
            self.answer(path.read_bytes(), "image/jpeg")
        else:
            super().do_GET()

    def do_POST(self):
        body, host = self.rfile.read(int(self.headers["Content-Length"])), self.host
        try:
            if self.path == "/upload":
                result = rooms.store_photo(body, host.photos)
            elif self.path == "/line":
                result = rooms.find_line(rooms.Room.parse(json.loads(body), "room"), host.photos)
            else:
                if self.path == "/save":
                    host.room = rooms.Room.parse(json.loads(body), "room")
                result = host.room and host.room.model_dump(mode="json")
        except InputError as error:
            self.answer(str(error).encode(), "text/plain", 400)
        else:
            self.answer(json.dumps(result).encode(), "application/json")

    def answer(self, content, kind, status=200):
        self.send_response(status)
        for name, value in {**site.HEADERS, "Content-Type": kind}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def hosting(photos):
    """Serve the editor on loopback. Its `room` is what the page opens with, and last saved."""
    host = SimpleNamespace(room=None, photos=photos)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, host)) as listener:
        host.link = f"http://127.0.0.1:{listener.server_port}/"
        threading.Thread(target=listener.serve_forever, args=[0.05]).start()
        try:
            yield host
        finally:
            listener.shutdown()
