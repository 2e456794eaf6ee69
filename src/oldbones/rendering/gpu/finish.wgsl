// Turns the premultiplied picture into one with straight alpha, scaling it down if it was drawn larger.

@group(0) @binding(0) var drawn: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(linear) uv: vec2f,
}

// One triangle that covers the picture.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Fragment {
    let uv = vec2f(f32(corner & 1), f32(corner >> 1)) * 2;
    return Fragment(vec4f(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1), uv);
}

@fragment
fn same_size(fragment: Fragment) -> @location(0) vec4f {
    return straighten(textureLoad(drawn, vec2i(fragment.clip.xy), 0));
}

// A pixel's centre is the corner that four drawn pixels share, so one filtered sample averages them.
@fragment
fn half_size(fragment: Fragment) -> @location(0) vec4f {
    return straighten(textureSampleLevel(drawn, bilinear, fragment.uv, 0));
}

// Alpha is raised to the brightest channel, so that a glow keeps its light.
fn straighten(color: vec4f) -> vec4f {
    let alpha = max(max(color.r, color.g), max(color.b, color.a));
    return vec4f(color.rgb / max(alpha, 1.0 / 255), alpha);
}
