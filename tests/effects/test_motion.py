import struct
from dataclasses import replace
from math import exp, pi

import numpy as np
import pytest
from support import effects as e
from support.effects import emitter, model_of, particles_of, quads_of
from support.m2 import QUARTER_TURN_ABOUT_Z, messages, read_files

from oldbones import limits
from oldbones.animate.effects.births import Loop
from oldbones.sample.builder import RUN, STAND, Bone, FileIds, Sequence, Track, build
from oldbones.sample.builder.blob import chunk

RISING = Bone(translation=Track({0: {0: (0, 0, 0), 4000: (0, 0, 8)}}))  # 2 a second


def only(time=1.25, bones=None, **settings):
    """The particle that was born at 0.5."""
    [particle] = particles_of(model_of(particles=[emitter(**settings)], bones=bones or [Bone()]), time)
    return particle


def many(**settings):
    found = particles_of(model_of(particles=[emitter(rate=2000, **settings)]), 1.0)
    return found["position"][:, :3], found["velocity"][:, :3], found


def test_a_particle_is_born_as_the_count_passes_a_half():
    ages = particles_of(model_of(particles=[emitter(rate=4)]), 2.0)["age"]
    assert ages == pytest.approx([0.875, 0.625, 0.375, 0.125])


def test_a_rising_rate_is_integrated():
    """At a rate of 50 t, the count is 25 t^2."""
    model = model_of(particles=[emitter(rate=Track({0: {0: 0, 4000: 200}}), lifespan=2)])
    births = 4 - particles_of(model, 3.9999)["age"]
    assert births == pytest.approx(np.sqrt((np.arange(100, 400) + 0.5) / 25), abs=0.02)


def test_the_switch_stops_births_but_not_lives():
    model = model_of(particles=[emitter(rate=10, enabled=Track({0: {0: 0, 1000: 1, 1500: 0}}))])
    assert [len(particles_of(model, time)) for time in (0.9, 1.2, 1.9, 2.3, 2.6)] == [0, 2, 5, 2, 0]


def test_a_burst_is_born_at_once_each_time_it_comes_on():
    switch = Track({0: {0: 0, 1000: 1, 1100: 0, 3000: 1, 3500: 0}})
    model = model_of(particles=[emitter(flags=e.HEAD | e.BURST, rate=7.9, enabled=switch)])
    assert particles_of(model, 1.25)["age"] == pytest.approx([0.25] * 7)
    assert [len(particles_of(model, time)) for time in (0.99, 2.5, 3.75)] == [0, 0, 7]


def test_a_clip_that_plays_once_starts_with_its_emitters_running_and_bursts_once():
    once = [Sequence(1, 1000, once=True)]
    steady, burst = (
        model_of(particles=[emitter(flags=f, rate=10)], sequences=once) for f in (e.HEAD, e.HEAD | e.BURST)
    )
    assert [len(particles_of(steady, time)) for time in (0, 0.5, 7)] == [10, 10, 10]
    assert [len(particles_of(burst, time)) for time in (-0.5, 0.5, 1.5)] == [0, 10, 0]


def test_a_rate_on_a_global_loop_keeps_its_own_time():
    switch = Track.looping(0, {0: 0, 6000: 1, 7000: 0})
    model = model_of(particles=[emitter(rate=10, enabled=switch)], loops=[10_000])
    assert [len(particles_of(model, time)) for time in (3, 7, 11, 17)] == [0, 10, 0, 10]
    later = replace(model.idle, clock_start=4.25)
    assert [len(particles_of(model, time, later)) for time in (1.75, 2.25, 2.75)] == [0, 5, 10]


def test_a_burst_that_stays_on_across_the_loop_is_born_once():
    model = model_of(particles=[emitter(flags=e.HEAD | e.BURST, rate=7, enabled=Track({0: {0: 1, 500: 0, 3750: 1}}))])
    assert particles_of(model, 4.25)["age"] == pytest.approx([0.5] * 7)


def test_gravity():
    particle = only(speed=3, gravity=2)
    assert particle["position"][:3] == pytest.approx([0, 3 * 0.75 - 0.75**2, 0])
    assert particle["velocity"][:3] == pytest.approx([0, 3 - 2 * 0.75, 0])


@pytest.mark.parametrize("drag", [2.0, -0.5])
def test_drag(drag):
    assert only(speed=3, drag=drag)["position"][1] == pytest.approx(3 * (1 - exp(-drag * 0.75)) / drag)


def test_all_the_forces_agree_with_small_steps():
    position, velocity, step = np.zeros(3), np.array([0, 3.0, 0]), 1e-4
    for age in np.arange(0, 0.75, step):
        velocity += (np.array([5, 0, 4]) * (age < 0.3) + (0, -2, 0) - 1.5 * velocity) * step
        position += velocity * step
    particle = only(speed=3, gravity=2, drag=1.5, wind=(4, 5, 0), wind_time=0.3)
    assert particle["position"][:3] == pytest.approx(position, abs=2e-3)
    assert particle["velocity"][:3] == pytest.approx(velocity, abs=2e-3)


@pytest.mark.parametrize(("flags", "way"), [(0, [0, 0.75**0.5, 0.5]), (e.ATTACHED, [0.5, 0.75**0.5, 0])])
def test_packed_gravity_is_a_vector(flags, way):
    packed = np.array([(64, 0, 100)], "i1,i1,<i2").view("<f4")[0]
    assert only(flags=e.HEAD | flags, gravity=packed)["velocity"][:3] == pytest.approx(np.array(way) * 4.238648 * 0.75)


@pytest.mark.parametrize(
    ("settings", "height"),
    [
        ({}, 1.0),
        ({"flags": e.HEAD | e.ATTACHED}, 2.5),
        ({"flags": e.HEAD | e.FOLLOWS, "follow": [(1, 0.25), (3, 0.75)]}, 1 + 0.5 * 1.5),
        ({"flags": e.HEAD | e.INHERITS, "inherited_speed": 6}, 1 + 2 * 6 / 30 * 0.75),
        ({"flags": e.HEAD | e.GROUNDED, "sizes": {0: (0.25, 0.125)}}, 0.25),
    ],
)
def test_it_stays_in_the_world_unless_told_otherwise(settings, height):
    corners, _, _ = quads_of(model_of(particles=[emitter(**settings)], bones=[RISING]), 1.25)
    assert corners.mean(axis=1) == pytest.approx(np.array([[0, height, 0]]), abs=1e-4)


def test_the_emitter_is_placed_and_turned_by_its_bone():
    bone = Bone(pivot=(1, 0, 0), rotation=QUARTER_TURN_ABOUT_Z)
    assert only(bones=[bone], position=(3, 0, 5))["position"][:3] == pytest.approx([2, 5, 1], abs=1e-3)


def test_a_travelling_model_leaves_its_particles_behind():
    model = model_of(particles=[emitter()], sequences=[Sequence(STAND), Sequence(RUN, speed=4)])
    assert particles_of(model, 1.25, "Run")["position"][0, 2] == pytest.approx(-3)
    assert particles_of(model, 1.25, "Run", speed=0)["position"][0, 2] == 0


def test_a_plane_is_wide_across_the_model_and_long_from_front_to_back():
    positions, _, _ = many(width=2, length=6)
    assert np.abs(positions).max(axis=0) == pytest.approx([1, 0, 3], abs=0.02)


def test_latitude_longitude_and_speed_bound_the_spread():
    _, velocities, _ = many(speed=2, speed_variation=0.25, latitude=pi / 6, longitude=pi / 4)
    speeds, (x, y, z) = np.linalg.norm(velocities, axis=1), velocities.T
    assert (speeds.min(), speeds.max()) == pytest.approx((1.5, 2.5), abs=0.01)
    assert np.arccos((y / speeds).clip(max=1)).max() == pytest.approx(pi / 6, abs=0.01)
    assert np.abs(np.arctan(z / x)).max() == pytest.approx(pi / 4, abs=0.01)


def test_a_sphere_emits_outward_from_between_two_radii():
    positions, velocities, found = many(shape=2, width=1, length=2, speed=1, latitude=pi / 2, longitude=pi)
    radii = np.linalg.norm(positions, axis=1)
    assert positions / radii[:, None] == pytest.approx(velocities, abs=1e-4)
    assert ((radii - found["age"]).min(), (radii - found["age"]).max()) == pytest.approx((1, 2), abs=0.01)


def test_a_sphere_may_send_them_up_or_swallow_them():
    _, velocities, _ = many(shape=2, flags=e.HEAD | e.RISES, length=1, speed=2, longitude=pi)
    assert (velocities == (0, 2, 0)).all()
    _, _, found = many(shape=2, flags=e.HEAD | e.DIES_AT_CENTER, width=1, length=1, speed=-4, longitude=pi)
    assert found["age"].max() == pytest.approx(0.25, abs=1e-3)


def test_they_fly_away_from_the_source():
    positions, velocities, _ = many(width=2, length=2, speed=1, source_height=-3)
    rays = positions + np.array([0, 3, 0])
    assert rays / np.linalg.norm(rays, axis=1, keepdims=True) == pytest.approx(velocities, abs=1e-4)


def test_the_mark_that_later_files_leave_is_no_source():
    assert only(speed=2, source_height=255)["velocity"][:3] == pytest.approx([0, 2, 0])


@pytest.mark.parametrize(
    "extras",
    [
        chunk(b"EXPT", struct.pack("<6f", 0, 1, 1, 5, 2, 0.5)),
        chunk(b"EXP2", struct.pack("<2I8x3f16x3f16x", 2, 16, 0, 1, 1, 5, 2, 0.5)),
    ],
    ids=["EXPT", "EXP2"],
)
def test_a_later_chunk_gives_the_source_and_gains(extras):
    settings = emitter(speed=2, source_height=9, colors={0: (51, 102, 0)})
    files = build(e.blueprint(particles=[settings] * 2, sequences=[Sequence(STAND), Sequence(RUN)]), 274, FileIds())
    found = particles_of(read_files(files | {"Model.m2": files["Model.m2"] + extras}), 1.25, "Run")
    assert found["velocity"][:, 1] == pytest.approx([2, -2])
    assert found["color"] == pytest.approx(np.array([(0.2, 0.4, 0, 1), (0.4, 0.8, 0, 0.5)]))


def test_a_spline_emits_evenly_along_the_part_that_is_open():
    line = [(0, 0, 0), (0.1, 0, 0), (0.2, 0, 0), (8, 0, 0)]
    positions, _, _ = many(shape=3, spline=line, width=0.25, length=0.5)
    assert len(positions) == 1000
    assert np.quantile(positions[:, 0], [0, 0.5, 1]) == pytest.approx([2, 3, 4], abs=0.1)


def test_lives_vary():
    _, _, found = many(lifespan_variation=0.5)
    assert len(found) == pytest.approx(2000, rel=0.03)
    assert 1.4 < found["age"].max() < 1.5


def test_the_state_depends_on_the_time_and_the_seed_alone():
    model = model_of(particles=[emitter(rate=30, width=1, speed=1, latitude=1)], bones=[RISING])
    first = particles_of(model, 2.5)["position"]
    assert particles_of(model, 2.5)["position"].tobytes() == first.tobytes()
    assert particles_of(model, 402.5)["position"] == pytest.approx(first, abs=1e-4)
    assert particles_of(model, 2.5, seed=1)["position"] != pytest.approx(first, abs=0.1)


def test_any_stretch_can_be_made_a_loop():
    model = model_of(particles=[emitter(rate=7.3, width=1, speed=1, latitude=1)], bones=[RISING])
    start, end = (particles_of(model, time, loop=Loop(0.5, 1.7))["position"] for time in (0.5, 2.2))
    assert len(start)
    assert start == pytest.approx(end, abs=0.02)


@pytest.mark.parametrize("flags", [e.HEAD, e.HEAD | e.BURST])
@pytest.mark.parametrize(("emitters", "most"), [(1, 4096), (64, limits.PARTICLES.most)])
def test_an_absurd_rate_is_slowed(emitters, most, flags):
    model = model_of(particles=[emitter(flags=flags, rate=1e30)] * emitters)
    assert len(particles_of(model, 0.5)) == most
    assert any("slowed" in message for message in messages(model))


def test_an_absurd_rate_of_lives_too_short_to_see():
    assert not len(particles_of(model_of(particles=[emitter(rate=3e38, lifespan=1e-30)]), 0.5))
