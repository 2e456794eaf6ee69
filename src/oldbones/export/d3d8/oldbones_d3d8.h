/* The tables of a model ported by oldbones, version 1. manifest.json holds the same fields under the same names.
 *
 * Space is left-handed with +Y up, and front faces are clockwise. Matrices are row-major, for row vectors.
 * Quaternions are x, y, z, w, as D3DX has them. Time is in seconds. Files are little-endian, and names are UTF-8.
 * An index of -1 means none. This header is plain C89, and also C++.
 */
#ifndef OLDBONES_D3D8_H
#define OLDBONES_D3D8_H

#include <d3d8.h>

#define OB_VERSION 1

enum { OB_SHADER, OB_INDEXED, OB_NON_INDEXED, OB_SOFTWARE };
enum { OB_UV0, OB_UV1, OB_SPHERE };
enum { OB_NO_BILLBOARD, OB_SPHERICAL, OB_KEEP_X, OB_KEEP_Y, OB_KEEP_Z };
enum { OB_IGNORE_TRANSLATION = 1, OB_IGNORE_SCALE = 2, OB_IGNORE_ROTATION = 4 };
enum { OB_STEP, OB_LINEAR, OB_BEZIER, OB_HERMITE, OB_NLERP, OB_SLERP };
enum { OB_TRANSLATION, OB_ROTATION, OB_SCALE, OB_TINT, OB_OPACITY, OB_UV_TRANSLATION, OB_UV_ROTATION, OB_UV_SCALE };

/* The constants of a skinning shader. A matrix goes in by columns. */
enum {
    OB_C_PROJECTION = 0, /* four: from view space to clip space */
    OB_C_TO_LIGHT = 4,   /* a unit vector in view space */
    OB_C_DIRECT = 5,     /* the light's colour times the batch's, with an alpha of 0 */
    OB_C_AMBIENT = 6,    /* the ambient light times the batch's colour, with its opacity as alpha */
    OB_C_EMISSIVE = 7,   /* with an alpha of 0 */
    OB_C_LITERALS = 8,   /* the declaration sets this one */
    OB_C_UV = 9,         /* two for each stage: u' and v' are their dot products with (u, v, 0, 1) */
    OB_C_PALETTE = 17    /* three for each of a draw's joints: from mesh space to view space */
};

typedef struct {
    DWORD state, value;
} ObState;

/* Position, any weights and indices, normal, any colour, then the texture coordinates. */
typedef struct {
    int offset; /* in bytes, into vertex_file */
    int vertex_count;
    int stride;
    DWORD fvf; /* 0 where a shader reads the buffer */
    int declaration_count;
    const DWORD *declaration;
} ObVertexBuffer;

typedef struct {
    const char *source; /* the file that holds its assembly */
    const char *file;   /* the file that holds `function` */
    int declaration_count;
    const DWORD *declaration;
    int function_count;
    const DWORD *function;
} ObShader;

typedef struct {
    const char *name; /* as the model gave it; empty for a stand-in */
    const char *file; /* a DDS file: 128 bytes of header, then the levels, largest first */
    int width;
    int height;
    int levels;
    DWORD format; /* D3DFORMAT */
} ObTexture;

/* One call of DrawIndexedPrimitive. */
typedef struct {
    int buffer;
    int base_vertex; /* for SetIndices */
    int vertex_count;
    int first_index;
    int triangle_count;
    DWORD vertex_blend; /* for D3DRS_VERTEXBLEND; with a shader, it only tells how many weights are stored */
    int joints_count;
    const int *joints; /* the joint for each slot of the palette */
} ObDraw;

typedef struct {
    const char *name;
    int group; /* an M2's geoset id */
    int visible;
    int vertex_colors; /* which include the material's, as fixed function takes one or the other */
    int sort_joint;
    float sort_center[3];
    float sort_radius;
    int draws_count;
    const ObDraw *draws;
} ObPart;

typedef struct {
    int texture;
    int coordinates; /* OB_UV0, OB_UV1 or OB_SPHERE */
    int transform;   /* a track of the UV channels: uv' = (uv + t - c) S R + c, with c = (0.5, 0.5) */
    int states_count;
    const ObState *states; /* for SetTextureStageState. Disable the stage after a pass's last */
} ObStage;

typedef struct {
    int shader;
    int alpha_ref;       /* for D3DRS_ALPHAREF */
    int alpha_ref_fades; /* multiply it by the batch's opacity */
    int states_count;
    const ObState *states; /* for SetRenderState */
    int stages_count;
    const ObStage *stages;
} ObPass;

/* A part in one material. Draw the opaque batches in their order, then the transparent and faded ones, far to near. */
typedef struct {
    const char *name;
    const char *combiner;
    int part;
    int layer;
    int transparent;
    int writes_depth; /* if it is transparent or faded too, lay its depth down before any colour */
    int priority;
    int sort_shift; /* -1 sorts by the near edge of the part's sphere, 1 by the far edge */
    int lit;
    float diffuse[4];
    float emissive[3];
    int tint; /* a track of OB_TINT, which multiplies the diffuse colour */
    int opacities_count;
    const int *opacities; /* tracks of OB_OPACITY: the batch's opacity is the diffuse alpha times them all */
    int passes_count;
    const ObPass *passes;
    int faded_passes_count;
    const ObPass *faded_passes; /* instead, while the opacity is below 1; none where `passes` serve */
} ObBatch;

typedef struct {
    const char *name;
    int parent; /* comes earlier */
    int billboard;
    int ignores;     /* what it takes from the model's placement instead of from its parent */
    float origin[3]; /* in the model, at rest */
    float rest[16];  /* to its parent, while it has no keys in any of the three bone channels */
} ObBone;

/* A matrix that vertices refer to: mesh_to_bone, then the bone's place. */
typedef struct {
    int bone;
    float mesh_to_bone[16];
} ObJoint;

typedef struct {
    const char *name;
    int id;
    int bone;
    float offset[3];
} ObAttachment;

/* The tracks of one channel. The last seven fields are offsets in bytes, into key_file. */
typedef struct {
    int channel;
    int track_count;
    int width;          /* floats in a value */
    int starts;         /* int[track_count + 1]: track i has the keys from starts[i] up to starts[i + 1] */
    int interpolations; /* int[track_count] */
    int periods;        /* float[track_count]: the length of a loop that runs whatever is playing, or -1 */
    int defaults;       /* float[track_count][width]: for a track with no keys */
    int times;          /* float[keys] */
    int values;         /* float[keys][width] */
    int tangents;       /* float[keys][2][width]: in, then out, for OB_BEZIER and OB_HERMITE */
} ObBank;

typedef struct {
    const char *name;
    float duration;
    int loops; /* otherwise it holds its end */
    float blend_time;
    int banks_count;
    const ObBank *banks;
} ObClip;

typedef struct {
    int version;
    const char *name;
    int blending;     /* OB_SOFTWARE needs software vertex processing, and buffers made for it */
    int palette_size; /* the most joints in one of its draws */
    int sort_by_priority;
    float center[3]; /* of a sphere round the rest shape */
    float radius;
    const char *vertex_file;
    const char *index_file; /* D3DFMT_INDEX16 */
    int index_count;
    const char *key_file;
    int vertex_buffers_count;
    const ObVertexBuffer *vertex_buffers;
    int shaders_count;
    const ObShader *shaders;
    int textures_count;
    const ObTexture *textures;
    int parts_count;
    const ObPart *parts;
    int batches_count;
    const ObBatch *batches;
    int bones_count;
    const ObBone *bones;
    int joints_count;
    const ObJoint *joints;
    int attachments_count;
    const ObAttachment *attachments;
    int idle;    /* the clip to play when none is asked for */
    ObClip rest; /* moves no bone */
    int clips_count;
    const ObClip *clips;
} ObModel;

#endif
