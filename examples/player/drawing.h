/* Drawing a frame. Everything is placed in view space, so D3DTS_VIEW stays the identity. */

static const Vector TO_LIGHT = {-0.4394f, 0.6428f, -0.6275f};
static const float AMBIENT = 0.55f, DIRECT = 0.6f;

/* Takes a normal in view space to a sphere map's coordinates. */
static const Matrix SPHERE_MAP = {{{-0.5f, 0, 0, 0}, {0, -0.5f, 0, 0}, {0, 0, 0, 0}, {0.5f, 0.5f, 0, 1}}};

static D3DCOLORVALUE dimmed(D3DCOLORVALUE color, float by, float alpha)
{
    return (D3DCOLORVALUE){color.r * by, color.g * by, color.b * by, alpha};
}

static void set_material(Stage *stage, const ObBatch *batch, D3DCOLORVALUE color)
{
    D3DCOLORVALUE direct = dimmed(color, batch->lit ? DIRECT : 0, 0),
                  ambient = dimmed(color, batch->lit ? AMBIENT : 1, color.a);
    D3DCOLORVALUE emissive = {batch->emissive[0], batch->emissive[1], batch->emissive[2], 0};
    if (stage->model->blending == OB_SHADER) {
        DEVICE(SetVertexShaderConstant, OB_C_DIRECT, &direct, 1);
        DEVICE(SetVertexShaderConstant, OB_C_AMBIENT, &ambient, 1);
        DEVICE(SetVertexShaderConstant, OB_C_EMISSIVE, &emissive, 1);
        return;
    }
    D3DMATERIAL8 material = {.Diffuse = color, .Ambient = color, .Emissive = emissive};
    if (!batch->lit) {
        material.Diffuse = material.Ambient = dimmed(color, 0, color.a);
        material.Emissive = (D3DCOLORVALUE){color.r + emissive.r, color.g + emissive.g, color.b + emissive.b, 0};
    }
    DEVICE(SetMaterial, &material);
}

static void set_stage(Stage *stage, const Moment *now, int index, const ObStage *own)
{
    DEVICE(SetTexture, index, own->texture < 0 ? NULL : (IDirect3DBaseTexture8 *)stage->textures[own->texture]);
    for (int i = 0; i < own->states_count; i++)
        DEVICE(SetTextureStageState, index, own->states[i].state, own->states[i].value);

    Matrix uv = uv_matrix(now, own->transform);
    if (stage->model->blending == OB_SHADER) {
        Matrix columns = transpose(uv);
        DEVICE(SetVertexShaderConstant, OB_C_UV + 2 * index, &columns, 2);
    } else {
        set_row(&uv, 2, row(&uv, 3)); /* fixed function pads a pair of coordinates as (u, v, 1) */
        DEVICE(SetTransform, D3DTS_TEXTURE0 + index,
               (const D3DMATRIX *)(own->coordinates == OB_SPHERE ? &SPHERE_MAP : &uv));
    }
}

static void set_pass(Stage *stage, const Moment *now, const ObPass *pass, const Turn *turn)
{
    for (int i = 0; i < pass->states_count; i++) DEVICE(SetRenderState, pass->states[i].state, pass->states[i].value);
    DEVICE(SetRenderState, D3DRS_ALPHAREF,
           pass->alpha_ref * (pass->alpha_ref_fades ? fminf(turn->color.a, 1) : 1) + 0.5f);
    if (turn->depth_only) {
        DEVICE(SetRenderState, D3DRS_ALPHABLENDENABLE, TRUE);
        DEVICE(SetRenderState, D3DRS_SRCBLEND, D3DBLEND_ZERO);
        DEVICE(SetRenderState, D3DRS_DESTBLEND, D3DBLEND_ONE);
    }
    for (int i = 0; i < pass->stages_count; i++) set_stage(stage, now, i, &pass->stages[i]);
    DEVICE(SetTextureStageState, pass->stages_count, D3DTSS_COLOROP, D3DTOP_DISABLE);
    DEVICE(SetTextureStageState, pass->stages_count, D3DTSS_ALPHAOP, D3DTOP_DISABLE);
    if (pass->shader >= 0) DEVICE(SetVertexShader, stage->shaders[pass->shader]);
}

static void draw_on_device(Stage *stage, const ObDraw *draw)
{
    const ObVertexBuffer *buffer = &stage->model->vertex_buffers[draw->buffer];
    for (int slot = 0; slot < draw->joints_count; slot++) {
        const Matrix *joint = &stage->joints[draw->joints[slot]], columns = transpose(*joint);
        if (buffer->fvf)
            DEVICE(SetTransform, D3DTS_WORLDMATRIX(slot), (const D3DMATRIX *)joint);
        else
            DEVICE(SetVertexShaderConstant, OB_C_PALETTE + 3 * slot, &columns, 3);
    }
    if (buffer->fvf) {
        DEVICE(SetVertexShader, buffer->fvf);
        DEVICE(SetRenderState, D3DRS_VERTEXBLEND, draw->vertex_blend);
    }
    DEVICE(SetStreamSource, 0, stage->buffers[draw->buffer], buffer->stride);
    DEVICE(SetIndices, stage->index_buffer, draw->base_vertex);
    DEVICE(DrawIndexedPrimitive, D3DPT_TRIANGLELIST, 0, draw->vertex_count, draw->first_index, draw->triangle_count);
}

/* Indexed blending by hand. The weights and indices are left out of the vertices that the device gets. */
static void draw_blended_here(Stage *stage, const ObDraw *draw)
{
    const ObVertexBuffer *buffer = &stage->model->vertex_buffers[draw->buffer];
    int weights = draw->vertex_blend == D3DVBF_0WEIGHTS ? 0 : draw->vertex_blend;
    int normal_at = 16 + 4 * weights, rest = buffer->stride - normal_at - 12, stride = 24 + rest;
    char *blended = allocate(draw->vertex_count, stride);
    Matrix normal_matrices[256];
    for (int slot = 0; slot < draw->joints_count; slot++)
        normal_matrices[slot] = for_normals(&stage->joints[draw->joints[slot]]);

    for (int i = 0; i < draw->vertex_count; i++) {
        const char *bytes = stage->vertices + buffer->offset + (draw->base_vertex + i) * buffer->stride;
        const float *numbers = (const float *)bytes;
        const BYTE *slots = (const BYTE *)(numbers + 3 + weights);
        Vector *moved = (Vector *)(blended + i * stride);
        float left = 1;
        for (int k = 0; k <= weights; k++) {
            float weight = k < weights ? numbers[3 + k] : left;
            left -= weight;
            moved[0] = add(moved[0], scale(move(vector(numbers), &stage->joints[draw->joints[slots[k]]]), weight));
            moved[1] = add(moved[1], scale(turn(vector(numbers + 4 + weights), &normal_matrices[slots[k]]), weight));
        }
        moved[1] = unit(moved[1]);
        memcpy(moved + 2, bytes + normal_at + 12, rest);
    }
    DEVICE(SetRenderState, D3DRS_INDEXEDVERTEXBLENDENABLE, FALSE);
    DEVICE(SetVertexShader, (buffer->fvf & ~(D3DFVF_POSITION_MASK | D3DFVF_LASTBETA_UBYTE4)) | D3DFVF_XYZ);
    DEVICE(DrawIndexedPrimitiveUP, D3DPT_TRIANGLELIST, 0, draw->vertex_count, draw->triangle_count,
           stage->indices + 2 * draw->first_index, D3DFMT_INDEX16, blended, stride);
    free(blended);
}

static void set_scene(Stage *stage, const Matrix *projection)
{
    if (stage->model->blending == OB_SHADER) {
        Matrix columns = transpose(*projection);
        float to_light[4] = {TO_LIGHT.x, TO_LIGHT.y, TO_LIGHT.z, 0};
        DEVICE(SetVertexShaderConstant, OB_C_PROJECTION, &columns, 4);
        DEVICE(SetVertexShaderConstant, OB_C_TO_LIGHT, to_light, 1);
        return;
    }
    D3DLIGHT8 light = {
        .Type = D3DLIGHT_DIRECTIONAL,
        .Diffuse = {DIRECT, DIRECT, DIRECT, 0},
        .Ambient = {AMBIENT, AMBIENT, AMBIENT, 0},
        .Direction = {-TO_LIGHT.x, -TO_LIGHT.y, -TO_LIGHT.z},
    };
    DEVICE(SetTransform, D3DTS_PROJECTION, (const D3DMATRIX *)projection);
    DEVICE(SetLight, 0, &light);
    DEVICE(LightEnable, 0, TRUE);
}

static void draw_batch(Stage *stage, const Moment *now, const Turn *turn)
{
    const ObBatch *batch = turn->batch;
    const ObPart *part = &stage->model->parts[batch->part];
    int is_faded = turn->color.a < UNFADED && batch->faded_passes_count;
    int pass_count = turn->depth_only ? 1 : is_faded ? batch->faded_passes_count : batch->passes_count;
    set_material(stage, batch, turn->color);
    for (int pass = 0; pass < pass_count; pass++) {
        set_pass(stage, now, &(is_faded ? batch->faded_passes : batch->passes)[pass], turn);
        for (int i = 0; i < part->draws_count; i++)
            (stage->blends_itself ? draw_blended_here : draw_on_device)(stage, &part->draws[i]);
    }
}

static void draw_frame(Stage *stage, const ObClip *clip, float clock, const Matrix *view, const Matrix *projection)
{
    Moment now = {stage->model, stage->keys, clip, clock};
    place(&now, view, stage->bones, stage->joints);
    int count = order_batches(&now, view, stage->joints, stage->turns);
    DEVICE(Clear, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, 0xFF304050, 1, 0);
    DEVICE(BeginScene);
    set_scene(stage, projection);
    for (int i = 0; i < count; i++) draw_batch(stage, &now, &stage->turns[i]);
    DEVICE(EndScene);
}
