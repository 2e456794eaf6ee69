/* The order in which to draw a frame's batches. */

#define INVISIBLE 1e-4f
#define UNFADED 0.99999f

typedef struct {
    const ObBatch *batch;
    D3DCOLORVALUE color;
    int depth_only; /* so that a see-through model shows only its nearest surface */
    float key[7];   /* ascending */
} Turn;

static int compare_turns(const void *left, const void *right)
{
    const float *a = ((const Turn *)left)->key, *b = ((const Turn *)right)->key;
    for (int i = 0; i < 7; i++)
        if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    return 0;
}

static float squared_distance(const ObBatch *batch, const ObPart *part, const Matrix *joints)
{
    const Matrix *joint = &joints[part->sort_joint];
    Vector center = move(vector(part->sort_center), joint);
    center = add(center, scale(unit(center), batch->sort_shift * part->sort_radius * length(row(joint, 0))));
    return batch->sort_shift && center.z < 0 ? -dot(center, center) : dot(center, center);
}

/* `turns` has room for two of each batch. Gives how many there are. */
static int order_batches(const Moment *now, const Matrix *view, const Matrix *joints, Turn *turns)
{
    const ObModel *model = now->model;
    float model_distance = dot(row(view, 3), row(view, 3));
    int count = 0;
    for (int i = 0; i < model->batches_count; i++) {
        const ObBatch *batch = &model->batches[i];
        D3DCOLORVALUE color = batch_color(now, batch);
        if (!model->parts[batch->part].visible || color.a < INVISIBLE) continue;
        if (!batch->transparent && color.a >= UNFADED) {
            turns[count++] = (Turn){batch, color, 0, {0, i}};
            continue;
        }
        float own = squared_distance(batch, &model->parts[batch->part], joints);
        float first = batch->writes_depth || model->sort_by_priority ? model_distance : own;
        float second = batch->writes_depth ? INFINITY : own;
        for (int fill = 0; fill <= batch->writes_depth; fill++)
            turns[count++] = (Turn){batch, color, fill, {1, -first, !fill, batch->priority, -second, batch->layer, i}};
    }
    qsort(turns, count, sizeof *turns, compare_turns);
    return count;
}
