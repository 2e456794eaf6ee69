/* Each job draws points through Direct3D 8. Its result is the row of pixels that they land on, as B, G, R, A bytes. */

#define COBJMACROS
#include "jobs.h"
#include <d3d8.h>

enum { WIDTH = 64, HEIGHT = 4, ROW = 2 };

static IDirect3DDevice8 *device;

static void bind_stream(void)
{
    DWORD stream = read_word(), stride = read_word();
    Blob vertices = read_blob();
    IDirect3DVertexBuffer8 *buffer;
    BYTE *memory;
    MUST(IDirect3DDevice8_CreateVertexBuffer(device, vertices.size, 0, 0, D3DPOOL_MANAGED, &buffer));
    MUST(IDirect3DVertexBuffer8_Lock(buffer, 0, 0, &memory, 0));
    memcpy(memory, vertices.data, vertices.size);
    MUST(IDirect3DVertexBuffer8_Unlock(buffer));
    MUST(IDirect3DDevice8_SetStreamSource(device, stream, buffer, stride));
}

static void write_row(void)
{
    IDirect3DSurface8 *target, *copy;
    D3DLOCKED_RECT pixels;
    MUST(IDirect3DDevice8_GetRenderTarget(device, &target));
    MUST(IDirect3DDevice8_CreateImageSurface(device, WIDTH, HEIGHT, D3DFMT_A8R8G8B8, &copy));
    MUST(IDirect3DDevice8_CopyRects(device, target, NULL, 0, copy, NULL));
    MUST(IDirect3DSurface8_LockRect(copy, &pixels, NULL, D3DLOCK_READONLY));
    write_blob((BYTE *)pixels.pBits + ROW * pixels.Pitch, WIDTH * 4);
}

static void job(void)
{
    Blob declaration = read_blob(), code = read_blob(), constants = read_blob();
    DWORD shader;
    /* The program's constants go first, as setting a shader loads those of its declaration. */
    MUST(IDirect3DDevice8_SetVertexShaderConstant(device, 0, constants.data, constants.size / 16));
    MUST(IDirect3DDevice8_CreateVertexShader(device, declaration.data, code.size ? code.data : NULL, &shader, 0));
    MUST(IDirect3DDevice8_SetVertexShader(device, shader));
    for (DWORD left = read_word(); left; left--) bind_stream();
    MUST(IDirect3DDevice8_Clear(device, 0, NULL, D3DCLEAR_TARGET, 0, 1, 0));
    MUST(IDirect3DDevice8_BeginScene(device));
    MUST(IDirect3DDevice8_DrawPrimitive(device, D3DPT_POINTLIST, 0, WIDTH));
    MUST(IDirect3DDevice8_EndScene(device));
    write_row();
}

int main(void)
{
    HWND window = CreateWindowA("static", "points", WS_POPUP, 0, 0, WIDTH, HEIGHT, NULL, NULL, NULL, NULL);
    IDirect3D8 *direct3d = Direct3DCreate8(D3D_SDK_VERSION);
    D3DPRESENT_PARAMETERS present = {
        .BackBufferWidth = WIDTH,
        .BackBufferHeight = HEIGHT,
        .BackBufferFormat = D3DFMT_A8R8G8B8,
        .SwapEffect = D3DSWAPEFFECT_DISCARD,
        .Windowed = TRUE,
    };
    if (!direct3d) return 1;
    MUST(IDirect3D8_CreateDevice(
        direct3d, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING, &present, &device));
    MUST(IDirect3DDevice8_SetRenderState(device, D3DRS_LIGHTING, FALSE));
    return run_jobs(job);
}
