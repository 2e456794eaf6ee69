/* A port's files, as the resources of a device. */

#define MUST(call) (FAILED(call) ? fail("this failed", #call) : (void)0)
#define DEVICE(method, ...) MUST(IDirect3DDevice8_##method(stage->device, ##__VA_ARGS__))

enum { DDS_HEADER = 128 };

typedef struct {
    const ObModel *model;
    IDirect3DDevice8 *device;
    int blends_itself; /* the device cannot index matrices, so the player moves the vertices */
    char *vertices, *indices, *keys;
    IDirect3DVertexBuffer8 **buffers;
    IDirect3DIndexBuffer8 *index_buffer;
    IDirect3DTexture8 **textures;
    DWORD *shaders;
    Matrix *bones, *joints;
    Turn *turns;
} Stage;

static void fail(const char *cause, const char *subject)
{
    fprintf(stderr, "%s: %s\n", cause, subject);
    exit(1);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory) fail("there is not enough", "memory");
    return memory;
}

static char *read_file(const char *folder, const char *name, long least_size)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) fail("cannot read", path);
    long size = ftell(file);
    char *content = allocate(size, 1);
    rewind(file);
    if (size < least_size || (long)fread(content, 1, size, file) != size) fail("is cut short", path);
    fclose(file);
    return content;
}

/* A compressed level has a row for every four lines. */
static int level_rows(const ObTexture *texture, int level)
{
    int height = max(texture->height >> level, 1);
    return texture->format == D3DFMT_A8R8G8B8 ? height : (height + 3) / 4;
}

static int row_size(const ObTexture *texture, int level)
{
    int width = max(texture->width >> level, 1);
    return texture->format == D3DFMT_A8R8G8B8 ? 4 * width : (width + 3) / 4 * (texture->format == D3DFMT_DXT1 ? 8 : 16);
}

static IDirect3DTexture8 *load_texture(Stage *stage, const char *folder, const ObTexture *own)
{
    IDirect3DTexture8 *texture;
    long size = DDS_HEADER;
    for (int level = 0; level < own->levels; level++) size += level_rows(own, level) * row_size(own, level);
    char *file = read_file(folder, own->file, size), *next = file + DDS_HEADER;
    DEVICE(CreateTexture, own->width, own->height, own->levels, 0, own->format, D3DPOOL_MANAGED, &texture);
    for (int level = 0; level < own->levels; level++) {
        D3DLOCKED_RECT locked;
        MUST(IDirect3DTexture8_LockRect(texture, level, &locked, NULL, 0));
        for (int y = 0; y < level_rows(own, level); y++, next += row_size(own, level))
            memcpy((char *)locked.pBits + y * locked.Pitch, next, row_size(own, level));
        MUST(IDirect3DTexture8_UnlockRect(texture, level));
    }
    free(file);
    return texture;
}

static void load_buffers(Stage *stage, const char *folder)
{
    const ObModel *model = stage->model;
    const ObVertexBuffer *last = &model->vertex_buffers[model->vertex_buffers_count - 1];
    DWORD usage = D3DUSAGE_WRITEONLY | (model->blending == OB_SOFTWARE ? D3DUSAGE_SOFTWAREPROCESSING : 0);
    BYTE *memory;

    stage->vertices = read_file(folder, model->vertex_file, last->offset + last->vertex_count * last->stride);
    stage->buffers = allocate(model->vertex_buffers_count, sizeof *stage->buffers);
    for (int i = 0; i < model->vertex_buffers_count; i++) {
        const ObVertexBuffer *own = &model->vertex_buffers[i];
        DEVICE(CreateVertexBuffer, own->vertex_count * own->stride, usage, own->fvf, D3DPOOL_MANAGED,
               &stage->buffers[i]);
        MUST(IDirect3DVertexBuffer8_Lock(stage->buffers[i], 0, 0, &memory, 0));
        memcpy(memory, stage->vertices + own->offset, own->vertex_count * own->stride);
        MUST(IDirect3DVertexBuffer8_Unlock(stage->buffers[i]));
    }

    stage->indices = read_file(folder, model->index_file, 2 * model->index_count);
    DEVICE(CreateIndexBuffer, 2 * model->index_count, usage, D3DFMT_INDEX16, D3DPOOL_MANAGED, &stage->index_buffer);
    MUST(IDirect3DIndexBuffer8_Lock(stage->index_buffer, 0, 0, &memory, 0));
    memcpy(memory, stage->indices, 2 * model->index_count);
    MUST(IDirect3DIndexBuffer8_Unlock(stage->index_buffer));
}

static void load(Stage *stage, const char *folder)
{
    const ObModel *model = stage->model;
    D3DCAPS8 caps;
    DEVICE(GetDeviceCaps, &caps);
    int palette =
        model->blending == OB_SOFTWARE ? caps.MaxVertexBlendMatrixIndex + 1 : (caps.MaxVertexBlendMatrixIndex + 1) / 2;
    int is_indexed = model->blending == OB_INDEXED || model->blending == OB_SOFTWARE;
    stage->blends_itself = is_indexed && (!caps.MaxVertexBlendMatrixIndex || palette < model->palette_size);

    load_buffers(stage, folder);
    stage->keys = read_file(folder, model->key_file, 0);
    stage->textures = allocate(model->textures_count, sizeof *stage->textures);
    for (int i = 0; i < model->textures_count; i++)
        stage->textures[i] = load_texture(stage, folder, &model->textures[i]);
    stage->shaders = allocate(model->shaders_count, sizeof *stage->shaders);
    for (int i = 0; i < model->shaders_count; i++)
        DEVICE(CreateVertexShader, model->shaders[i].declaration, model->shaders[i].function, &stage->shaders[i], 0);
    stage->bones = allocate(model->bones_count, sizeof(Matrix));
    stage->joints = allocate(model->joints_count, sizeof(Matrix));
    stage->turns = allocate(2 * model->batches_count, sizeof(Turn));
}
