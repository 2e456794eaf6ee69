// Draws one batch. shaders.py puts the variant's constants before this, and its `combine` function after it.

struct Light {
    color: vec3f,
    place: vec4f,  // w is 1 for a point and 0 for a sun
    falloff: vec3f,
}

struct Frame {
    lens: vec4f,  // the scale of x and y, then their shift
    ambient: vec3f,
    near: f32,
    light_count: u32,
    lights: array<Light>,
}

struct Draw {
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    fog_color: vec3f,
    fog_end: f32,
    fog_rate: f32,  // 1 / the fog's depth
    first_joint: i32,
    uv_matrices: array<mat2x4f, 4>,  // rows, on (u, v, 1, 0)
}

struct Influence {
    weight: f32,
    joint: i32,
}

@group(0) @binding(0) var<storage> frame: Frame;
@group(0) @binding(1) var<storage> palettes: array<mat3x4f>;  // rows, to view space
@group(0) @binding(2) var<uniform> draw: Draw;
@group(1) @binding(0) var<storage> later_influences: array<Influence>;  // those past a vertex's first four

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
    @location(4) weights: vec4f,
    @location(5) joints: vec4i,
}

struct Fragment {
    // Invariant, as a part's layers are drawn by different pipelines and must meet at equal depth.
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uvs_ab: vec4f,
    @location(2) uvs_cd: vec4f,
    @location(3) @interpolate(perspective, centroid) inner_ab: vec4f,
    @location(4) @interpolate(perspective, centroid) inner_cd: vec4f,
    @location(5) depth: f32,  // not from `clip.w`, which wgpu gives inverted on Direct3D 12
}

struct Cutout {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

struct Skinned {
    position: vec3f,
    normal: vec3f,
}

// The standard pattern of four samples, from the pixel's centre.
const SAMPLES_X = vec4f(-1, 3, -3, 1) / 8;
const SAMPLES_Y = vec4f(-3, -1, 1, 3) / 8;
const UV0 = 0;
const UV1 = 1;
const TINY = 1e-20;
const FLAT = 1e-24;

@vertex
fn shade_vertex(vertex: Vertex) -> Fragment {
    let skinned = blend_joints(vertex);
    let position = skinned.position;
    let normal = unit(skinned.normal);

    var color = vertex.color * draw.color;
    if LIT {
        color *= vec4f(light_at(position, normal), 1);
    }
    color = saturate(color + vec4f(draw.emissive, 0));
    let sphere = sphere_map(position, normal);
    let ab = vec4f(stage_uv(0, vertex.uvs, sphere), stage_uv(1, vertex.uvs, sphere));
    let cd = vec4f(stage_uv(2, vertex.uvs, sphere), stage_uv(3, vertex.uvs, sphere));

    // Depth is near / w: reversed, with no far plane.
    let w = -position.z;
    let clip = vec4f(position.xy * frame.lens.xy + frame.lens.zw * w, frame.near, w);
    return Fragment(clip, color, ab, cd, ab, cd, w);
}

@fragment
fn shade_fragment(fragment: Fragment) -> @location(0) vec4f {
    let color = combined(fragment);
    if ALPHA_TESTED && color.a < draw.alpha_cutoff {
        discard;
    }
    return finished(fragment, color);
}

// The alpha test is made at each sample, along alpha's slope, which antialiases a cut-out's edge.
@fragment
fn shade_cutout(fragment: Fragment) -> Cutout {
    let color = combined(fragment);
    let alphas = color.a + dpdxFine(color.a) * SAMPLES_X + dpdyFine(color.a) * SAMPLES_Y;
    let kept = vec4u(alphas >= vec4f(draw.alpha_cutoff));
    return Cutout(finished(fragment, color), dot(kept, vec4u(1, 2, 4, 8)));
}

fn combined(fragment: Fragment) -> vec4f {
    // A pixel's centre may lie outside its triangle, where the colour overshoots.
    return saturate(combine(saturate(fragment.color), fragment));
}

fn finished(fragment: Fragment, color: vec4f) -> vec4f {
    var rgb = color.rgb;
    if FOGGED {
        rgb = mix(draw.fog_color, rgb, saturate((draw.fog_end - fragment.depth) * draw.fog_rate));
    }
    return vec4f(rgb, select(color.a, 1.0, REPLACES));
}

fn blend_joints(vertex: Vertex) -> Skinned {
    var sum = Skinned();
    sum = add_joint(sum, vertex, Influence(vertex.weights.x, vertex.joints.x));
    sum = add_joint(sum, vertex, Influence(vertex.weights.y, vertex.joints.y));
    sum = add_joint(sum, vertex, Influence(vertex.weights.z, vertex.joints.z));
    sum = add_joint(sum, vertex, Influence(vertex.weights.w, vertex.joints.w));
    for (var slot = 0u; slot < LATER_INFLUENCES; slot++) {
        sum = add_joint(sum, vertex, later_influences[vertex.index * LATER_INFLUENCES + slot]);
    }
    return sum;
}

fn add_joint(sum: Skinned, vertex: Vertex, influence: Influence) -> Skinned {
    if influence.weight == 0 {
        return sum;
    }
    let rows = palettes[draw.first_joint + influence.joint];
    let normal_rows = inverse_transpose(rows[0].xyz, rows[1].xyz, rows[2].xyz);
    return Skinned(
        sum.position + (vec4f(vertex.position, 1) * rows) * influence.weight,
        sum.normal + (vertex.normal * normal_rows) * influence.weight,
    );
}

// Three cross products cost less than fetching a second palette. A matrix that flattens has no inverse, but its
// cofactors still give the normal of what is left.
fn inverse_transpose(x: vec3f, y: vec3f, z: vec3f) -> mat3x3f {
    let determinant = dot(x, cross(y, z));
    return mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * select(1.0, 1 / determinant, abs(determinant) > FLAT);
}

fn light_at(position: vec3f, normal: vec3f) -> vec3f {
    var total = frame.ambient;
    for (var index = 0u; index < frame.light_count; index++) {
        let light = frame.lights[index];
        let toward = light.place.xyz - position * light.place.w;
        let away = sqrt(dot(toward, toward) + TINY);
        let falloff = dot(light.falloff, vec3f(1, away, away * away));
        total += light.color * (max(dot(normal, toward), 0) / (away * falloff));
    }
    return total;
}

fn sphere_map(position: vec3f, normal: vec3f) -> vec2f {
    return 0.5 - 0.5 * unit(reflect(unit(position), normal) + vec3f(0, 0, 1)).xy;
}

fn stage_uv(stage: i32, uvs: vec4f, sphere: vec2f) -> vec2f {
    if stage >= STAGES {
        return vec2f();
    }
    let source = COORDINATES[stage];
    let uv = select(select(sphere, uvs.zw, source == UV1), uvs.xy, source == UV0);
    return vec4f(uv, 1, 0) * draw.uv_matrices[stage];
}

// Unlike `normalize`, it leaves a zero vector zero.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(dot(vector, vector) + TINY);
}
