"""Particles and ribbons: their share of a frame, and frames full of them against Mesa's lavapipe.

Simulation is all that effects add before the renderer starts: finding the particles, building their quads and ordering
their draws. It is timed over the frames of a film, so sampling the emitters' history is in it.
"""

import time
from functools import partial

from frames import FLOOR, cores, mesa, version
from harness import Row, best, corpus_file, main

import oldbones
from oldbones.rendering.camera import orbit
from oldbones.rendering.cpu.renderer import CpuRenderer
from oldbones.rendering.framing import Shot, aimed, frame_shots
from oldbones.rendering.pictures import showing_best
from oldbones.rendering.scene import Scene
from oldbones.rendering.staging import choose_camera, own_camera

HEAVIEST = "UI_MainMenu_Northrend.m2"  # 87 emitters
MODELS = HEAVIEST, "ClockworkHorse.M2", "7FX_Mage_PhoenixsFlames.m2", "Divineshield_v2_chest.m2", "ui_worgen.m2"
SIDE, FRAMES, DRAWN_FRAMES, FPS = 512, 100, 5, 25
LEAST_FRAME_TO_SIMULATION = 5.0


class Film:
    def __init__(self, name):
        self.model = oldbones.load(corpus_file(name))
        self.scene, self.bare = Scene(self.model), Scene(self.model, effects=False)
        own = choose_camera(self.model)
        self.clip, self.start = showing_best(self.model) if own is None else (self.model.idle, 0.0)
        if own is None:
            shot = Shot(self.scene.moment(self.clip, self.start), orbit(35, 15))
            self.camera = aimed(frame_shots(self.scene, [shot], 1.0, 1.0, CpuRenderer()), shot)
        else:
            self.camera = own_camera(self.model, own, self.clip, self.start, 1.0)

    def draw_list(self, scene, frame):
        moment = scene.moment(self.clip, self.start + frame / FPS)
        return scene.draw_list(moment, self.camera, scene.lighting(moment, self.camera))

    def draw(self, draw, frame):
        return draw(self.draw_list(self.scene, frame))

    def seconds_a_frame(self, work, stride=1):
        """The best of three runs. Each is of later frames, which find nothing left from the run before."""
        runs = []
        for first in range(0, 3 * FRAMES, FRAMES):
            start = time.perf_counter()
            for frame in range(first, first + FRAMES, stride):
                work(frame)
            runs.append(time.perf_counter() - start)
        return min(runs) * stride / FRAMES


def rows():
    for name in MODELS:
        film, renderer = Film(name), CpuRenderer()
        draw = partial(renderer.draw, width=SIDE, height=SIDE, threads=cores())
        first = film.draw_list(film.scene, 0)
        label = f"{name}, {len(film.scene.moment(film.clip, film.start).swarm.particles):,} particles"

        with_effects, without = (
            film.seconds_a_frame(partial(film.draw_list, each)) for each in (film.scene, film.bare)
        )
        whole = film.seconds_a_frame(partial(film.draw, draw), FRAMES // DRAWN_FRAMES)
        floor = LEAST_FRAME_TO_SIMULATION if name == HEAVIEST else None
        yield Row(f"Simulate {label}", with_effects - without, f"the whole frame, {SIDE}²", whole, floor)

        theirs, way = min((best(partial(peer.draw, first, SIDE, SIDE)), way) for way, peer in mesa().items())
        yield Row(f"Draw {label}", best(partial(draw, first)), f"{version()}, {way}", theirs, FLOOR)


if __name__ == "__main__":
    main(rows)
