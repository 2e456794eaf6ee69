"""The client's draw order."""

import pytest
from support.scenes import assert_color, draw, material, model_of, sheet, square

from oldbones.model import Blend

pytestmark = pytest.mark.usefixtures("each_renderer")


def veil(color, depth, depth_write=False, **batch):
    surface = material(diffuse=(*color, 0.5), blend=Blend.ALPHA, depth_write=depth_write)
    return sheet(surface, square(depth), **batch)


RED, BLUE = (1, 0, 0), (0, 0, 1)
RED_LAST, BLUE_LAST = (0.5, 0, 0.25), (0.25, 0, 0.5)


def test_transparent_batches_go_far_to_near():
    assert_color(draw(model_of(veil(RED, 1), veil(BLUE, 2))), RED_LAST)


def test_priority_breaks_ties_only():
    assert_color(draw(model_of(veil(RED, 1, priority=1), veil(BLUE, 1, priority=-1))), RED_LAST)
    assert_color(draw(model_of(veil(RED, 2, priority=1), veil(BLUE, 1))), BLUE_LAST)


def test_priority_leads_where_the_model_says_so():
    assert_color(draw(model_of(veil(RED, 2, priority=1), veil(BLUE, 1), sort_by_priority=True)), RED_LAST)


def test_layers_go_in_order():
    assert_color(draw(model_of(veil(RED, 1, layer=1), veil(BLUE, 1))), RED_LAST)


def test_a_fading_model_shows_only_its_nearest_surface():
    assert_color(draw(model_of(veil(BLUE, 2, depth_write=True), veil(RED, 1, depth_write=True))), (0.5, 0, 0))


def test_an_overlay_on_an_opaque_base_follows_it():
    overlay = sheet(material("Diffuse", diffuse=(0, 0.5, 0, 1), blend=Blend.ADD), layer=1, transparent=False)
    assert_color(draw(model_of(overlay, sheet(material(diffuse=(*RED, 1))))), (1, 0.5, 0))


def test_opaque_batches_come_before_transparent_ones():
    assert_color(draw(model_of(veil(RED, 1), sheet(material(diffuse=(*BLUE, 1)), square(2)))), (0.5, 0, 0.5))
