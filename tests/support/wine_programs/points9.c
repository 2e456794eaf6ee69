/* Each job draws points through Direct3D 9. Its result is the oT0 of each point, as four floats. */

#define COBJMACROS
#include "jobs.h"
#include <d3d9.h>

enum { WIDTH = 64, HEIGHT = 4, ROW = 2 };

static const DWORD SHOW_TEXCOORD[] = {
    0xFFFF0200,                         /* ps_2_0 */
    0x0200001F, 0x80000000, 0xB00F0000, /* dcl t0 */
    0x02000001, 0x800F0800, 0xB0E40000, /* mov oC0, t0 */
    0x0000FFFF,
};

static IDirect3DDevice9 *device;
static IDirect3DSurface9 *target, *copy;

static void bind_stream(void)
{
    DWORD stream = read_word(), stride = read_word();
    Blob vertices = read_blob();
    IDirect3DVertexBuffer9 *buffer;
    void *memory;
    MUST(IDirect3DDevice9_CreateVertexBuffer(device, vertices.size, 0, 0, D3DPOOL_MANAGED, &buffer, NULL));
    MUST(IDirect3DVertexBuffer9_Lock(buffer, 0, 0, &memory, 0));
    memcpy(memory, vertices.data, vertices.size);
    MUST(IDirect3DVertexBuffer9_Unlock(buffer));
    MUST(IDirect3DDevice9_SetStreamSource(device, stream, buffer, 0, stride));
}

static void write_row(void)
{
    D3DLOCKED_RECT pixels;
    MUST(IDirect3DDevice9_GetRenderTargetData(device, target, copy));
    MUST(IDirect3DSurface9_LockRect(copy, &pixels, NULL, D3DLOCK_READONLY));
    write_blob((BYTE *)pixels.pBits + ROW * pixels.Pitch, WIDTH * 16);
    MUST(IDirect3DSurface9_UnlockRect(copy));
}

static void job(void)
{
    Blob elements = read_blob(), code = read_blob(), constants = read_blob();
    IDirect3DVertexDeclaration9 *declaration;
    IDirect3DVertexShader9 *shader;
    MUST(IDirect3DDevice9_SetVertexShaderConstantF(device, 0, constants.data, constants.size / 16));
    MUST(IDirect3DDevice9_CreateVertexDeclaration(device, elements.data, &declaration));
    MUST(IDirect3DDevice9_SetVertexDeclaration(device, declaration));
    MUST(IDirect3DDevice9_CreateVertexShader(device, code.data, &shader));
    MUST(IDirect3DDevice9_SetVertexShader(device, shader));
    for (DWORD left = read_word(); left; left--) bind_stream();
    MUST(IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, 0, 1, 0));
    MUST(IDirect3DDevice9_BeginScene(device));
    MUST(IDirect3DDevice9_DrawPrimitive(device, D3DPT_POINTLIST, 0, WIDTH));
    MUST(IDirect3DDevice9_EndScene(device));
    write_row();
}

int main(void)
{
    HWND window = CreateWindowA("static", "points", WS_POPUP, 0, 0, WIDTH, HEIGHT, NULL, NULL, NULL, NULL);
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    D3DPRESENT_PARAMETERS present = {.SwapEffect = D3DSWAPEFFECT_DISCARD, .Windowed = TRUE};
    D3DFORMAT floats = D3DFMT_A32B32G32R32F;
    IDirect3DPixelShader9 *shader;
    if (!direct3d) return 1;
    MUST(IDirect3D9_CreateDevice(
        direct3d, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING, &present, &device));
    MUST(IDirect3DDevice9_CreateRenderTarget(device, WIDTH, HEIGHT, floats, 0, 0, FALSE, &target, NULL));
    MUST(IDirect3DDevice9_CreateOffscreenPlainSurface(device, WIDTH, HEIGHT, floats, D3DPOOL_SYSTEMMEM, &copy, NULL));
    MUST(IDirect3DDevice9_SetRenderTarget(device, 0, target));
    MUST(IDirect3DDevice9_CreatePixelShader(device, SHOW_TEXCOORD, &shader));
    MUST(IDirect3DDevice9_SetPixelShader(device, shader));
    return run_jobs(job);
}
