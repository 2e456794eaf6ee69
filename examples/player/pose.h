/* Playing a clip: sampling its tracks, placing the bones, and what it does to materials. No device is needed. */

typedef struct {
    const ObModel *model;
    const char *keys; /* the contents of its key_file */
    const ObClip *clip;
    float clock; /* seconds since the clip started */
} Moment;

#define INTS(field) ((const int *)(now->keys + bank->field))
#define FLOATS(field) ((const float *)(now->keys + bank->field))

static const ObBank *find_bank(const Moment *now, int channel)
{
    for (int i = 0; i < now->clip->banks_count; i++)
        if (now->clip->banks[i].channel == channel) return &now->clip->banks[i];
    return NULL;
}

static float track_time(const Moment *now, float period)
{
    if (period >= 0) return period > 0 ? fmodf(now->clock, period) : 0;
    float duration = now->clip->duration;
    return now->clip->loops && duration > 0 ? fmodf(now->clock, duration) : fminf(now->clock, duration);
}

static void mix_rotations(const float *from, const float *to, float s, int along_arc, float *value)
{
    float of_from = 1 - s, of_to = s;
    if (along_arc) {
        float cosine = dot(vector(from), vector(to)) + from[3] * to[3];
        float angle = fmaxf(acosf(fminf(fabsf(cosine), 1)), 1e-6f);
        of_from = sinf((1 - s) * angle) / angle;
        of_to = copysignf(sinf(s * angle) / angle, cosine);
    }
    for (int i = 0; i < 4; i++) value[i] = from[i] * of_from + to[i] * of_to;
    float size = sqrtf(dot(vector(value), vector(value)) + value[3] * value[3]);
    for (int i = 0; i < 4; i++) value[i] = size > 0 ? value[i] / size : i == 3;
}

static float mix_spline(int kind, float from, float leaving, float arriving, float to, float s)
{
    float r = 1 - s, ease = s * s * (3 - 2 * s);
    if (kind == OB_BEZIER) return r * r * r * from + 3 * s * r * (r * leaving + s * arriving) + s * s * s * to;
    return from + (to - from) * ease + s * r * (r * leaving - s * arriving);
}

/* Fills in `value`, and tells whether the track has keys. If the clip lacks the channel, `value` stays as it is. */
static int sample(const Moment *now, int channel, int track, float *value)
{
    const ObBank *bank = find_bank(now, channel);
    if (!bank || track < 0) return 0;
    int width = bank->width, key = INTS(starts)[track], last = INTS(starts)[track + 1] - 1;
    if (key > last) {
        memcpy(value, FLOATS(defaults) + track * width, width * sizeof(float));
        return 0;
    }
    const float *times = FLOATS(times);
    float time = track_time(now, FLOATS(periods)[track]);
    while (key < last && times[key + 1] <= time) key++;

    const float *from = FLOATS(values) + key * width, *to = from + width;
    int kind = key == last || time <= times[key] ? OB_STEP : INTS(interpolations)[track];
    float s = kind == OB_STEP ? 0 : (time - times[key]) / (times[key + 1] - times[key]);
    if (kind == OB_STEP)
        memcpy(value, from, width * sizeof(float));
    else if (kind == OB_NLERP || kind == OB_SLERP)
        mix_rotations(from, to, s, kind == OB_SLERP, value);
    else if (kind == OB_LINEAR || bank->tangents < 0)
        for (int i = 0; i < width; i++) value[i] = from[i] + (to[i] - from[i]) * s;
    else {
        const float *leaving = FLOATS(tangents) + (2 * key + 1) * width, *arriving = leaving + width;
        for (int i = 0; i < width; i++) value[i] = mix_spline(kind, from[i], leaving[i], arriving[i], to[i], s);
    }
    return 1;
}

static Matrix bone_to_parent(const Moment *now, int bone)
{
    float shift[3], rotation[4], size[3];
    int keyed = sample(now, OB_TRANSLATION, bone, shift);
    keyed |= sample(now, OB_ROTATION, bone, rotation);
    keyed |= sample(now, OB_SCALE, bone, size);
    return keyed ? compose(vector(size), rotation, vector(shift)) : matrix(now->model->bones[bone].rest);
}

/* The parent's matrix, less what the bone does not inherit. */
static Matrix inherited(const ObBone *bone, Matrix parent)
{
    Vector offset = vector(bone->rest + 12), pivot = move(offset, &parent);
    for (int i = 0; i < 3; i++) {
        Vector direction = bone->ignores & OB_IGNORE_ROTATION ? row(&IDENTITY, i) : unit(row(&parent, i));
        set_row(&parent, i, scale(direction, bone->ignores & OB_IGNORE_SCALE ? 1 : length(row(&parent, i))));
    }
    if (bone->ignores & OB_IGNORE_TRANSLATION) pivot = turn(vector(bone->origin), &parent);
    set_row(&parent, 3, add(pivot, scale(turn(offset, &parent), -1)));
    return parent;
}

/* Turns a billboard to the view plane. Its axes keep their lengths. */
static void face_camera(int kind, const Matrix *local, const Matrix *view, Matrix *placed)
{
    Vector axes[3] = {unit(row(local, 0)), unit(row(local, 1)), unit(row(local, 2))};
    if (kind != OB_SPHERICAL) {
        int kept = kind - OB_KEEP_X, flat = kind == OB_KEEP_X ? 2 : 0, third = 3 - kept - flat;
        axes[kept] = unit(turn(row(placed, kept), view));
        Vector across = scale((Vector){axes[kept].y, -axes[kept].x, 0}, kind == OB_KEEP_Z ? -1 : 1);
        axes[flat] = length(across) > 0 ? unit(across) : (Vector){kind == OB_KEEP_X ? -1 : 1, 0, 0};
        axes[third] = cross(axes[(third + 1) % 3], axes[(third + 2) % 3]);
    }
    Matrix from_view = transpose(*view);
    for (int i = 0; i < 3; i++) set_row(placed, i, scale(unit(turn(axes[i], &from_view)), length(row(placed, i))));
}

/* Fills in `bones`, each from its own space to the model's, and `joints`, each from mesh space to view space. */
static void place(const Moment *now, const Matrix *view, Matrix *bones, Matrix *joints)
{
    for (int i = 0; i < now->model->bones_count; i++) {
        const ObBone *bone = &now->model->bones[i];
        Matrix local = bone_to_parent(now, i), parent = bone->parent < 0 ? IDENTITY : bones[bone->parent];
        bones[i] = multiply(local, bone->ignores && bone->parent >= 0 ? inherited(bone, parent) : parent);
        if (bone->billboard) face_camera(bone->billboard, &local, view, &bones[i]);
    }
    for (int i = 0; i < now->model->joints_count; i++) {
        const ObJoint *joint = &now->model->joints[i];
        joints[i] =
            multiply(multiply(matrix(joint->mesh_to_bone), joint->bone < 0 ? IDENTITY : bones[joint->bone]), *view);
    }
}

/* The batch's diffuse colour with its tint, and its opacity. */
static D3DCOLORVALUE batch_color(const Moment *now, const ObBatch *batch)
{
    float tint[3] = {1, 1, 1}, opacity = batch->diffuse[3];
    sample(now, OB_TINT, batch->tint, tint);
    for (int i = 0; i < batch->opacities_count; i++) {
        float factor = 1;
        sample(now, OB_OPACITY, batch->opacities[i], &factor);
        opacity *= factor;
    }
    return (D3DCOLORVALUE){batch->diffuse[0] * tint[0], batch->diffuse[1] * tint[1], batch->diffuse[2] * tint[2],
                           opacity};
}

/* For (u, v, 0, 1). */
static Matrix uv_matrix(const Moment *now, int track)
{
    float shift[3] = {0, 0, 0}, rotation[4] = {0, 0, 0, 1}, size[3] = {1, 1, 1};
    sample(now, OB_UV_TRANSLATION, track, shift);
    sample(now, OB_UV_ROTATION, track, rotation);
    sample(now, OB_UV_SCALE, track, size);
    Matrix result = compose(vector(size), rotation, (Vector){0.5f, 0.5f, 0});
    set_row(&result, 3, move(add(vector(shift), (Vector){-0.5f, -0.5f, 0}), &result));
    return result;
}
