/* Plays a model that `oldbones port` wrote, on Direct3D 8. It is built against that port's model.h:
 *
 *     winegcc -I DIR -o player player.c -ld3d8 -luser32 -lm
 *
 *     player DIR [CLIP]                         plays a clip, by its index, in a window
 *     player DIR CLIP SECONDS OUT.ppm [CAMERA]  saves one frame
 *
 * CAMERA is a file of 32 floats: the view matrix, then the projection.
 */

#define COBJMACROS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

#include "algebra.h"
#include "pose.h"
#include "order.h"
#include "loading.h"
#include "drawing.h"

enum { SIDE = 512 };

/* From the model's front left, a little above it. */
static void frame_model(const ObModel *model, Matrix *view, Matrix *projection)
{
    float radius = model->radius > 0 ? model->radius : 1, focal = 3.7f, nearest = radius / 10, farthest = 100 * radius;
    Vector ahead = unit((Vector){-0.55f, -0.26f, 0.79f}), right = unit(cross((Vector){0, 1, 0}, ahead));
    Matrix axes = IDENTITY;
    set_row(&axes, 0, right);
    set_row(&axes, 1, cross(ahead, right));
    set_row(&axes, 2, ahead);
    *view = transpose(axes);
    set_row(view, 3, add(scale(turn(vector(model->center), view), -1), (Vector){0, 0, 4 * radius}));
    float depth = farthest / (farthest - nearest);
    *projection = (Matrix){{{focal, 0, 0, 0}, {0, focal, 0, 0}, {0, 0, depth, 1}, {0, 0, -nearest * depth, 0}}};
}

static IDirect3DDevice8 *open_device(HWND window, const ObModel *model)
{
    IDirect3D8 *direct3d = Direct3DCreate8(D3D_SDK_VERSION);
    IDirect3DDevice8 *device;
    if (!direct3d) fail("cannot start", "Direct3D 8");
    D3DPRESENT_PARAMETERS present = {
        .BackBufferWidth = SIDE,
        .BackBufferHeight = SIDE,
        .BackBufferFormat = D3DFMT_X8R8G8B8,
        .MultiSampleType = D3DMULTISAMPLE_4_SAMPLES,
        .SwapEffect = D3DSWAPEFFECT_DISCARD,
        .Windowed = TRUE,
        .EnableAutoDepthStencil = TRUE,
        .AutoDepthStencilFormat = D3DFMT_D24S8,
    };
    if (FAILED(IDirect3D8_CheckDeviceMultiSampleType(direct3d, 0, D3DDEVTYPE_HAL, D3DFMT_X8R8G8B8, TRUE,
                                                     present.MultiSampleType)))
        present.MultiSampleType = D3DMULTISAMPLE_NONE;
    DWORD processing =
        model->blending == OB_SOFTWARE ? D3DCREATE_SOFTWARE_VERTEXPROCESSING : D3DCREATE_HARDWARE_VERTEXPROCESSING;
    MUST(IDirect3D8_CreateDevice(direct3d, 0, D3DDEVTYPE_HAL, window, processing, &present, &device));
    return device;
}

static void save_frame(Stage *stage, const char *path)
{
    IDirect3DSurface8 *target, *copy;
    D3DLOCKED_RECT locked;
    DEVICE(GetRenderTarget, &target);
    DEVICE(CreateImageSurface, SIDE, SIDE, D3DFMT_X8R8G8B8, &copy);
    DEVICE(CopyRects, target, NULL, 0, copy, NULL);
    MUST(IDirect3DSurface8_LockRect(copy, &locked, NULL, D3DLOCK_READONLY));
    FILE *file = fopen(path, "wb");
    if (!file) fail("cannot write", path);
    fprintf(file, "P6 %d %d 255\n", SIDE, SIDE);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            for (int channel = 2; channel >= 0; channel--)
                fputc(((BYTE *)locked.pBits)[y * locked.Pitch + 4 * x + channel], file);
    if (fclose(file)) fail("cannot write", path);
}

static void play(Stage *stage, HWND window, const ObClip *clip, const Matrix *view, const Matrix *projection)
{
    ShowWindow(window, SW_SHOW);
    for (DWORD start = GetTickCount(); IsWindow(window); Sleep(10)) {
        draw_frame(stage, clip, (GetTickCount() - start) / 1000.0f, view, projection);
        IDirect3DDevice8_Present(stage->device, NULL, NULL, NULL, NULL);
        for (MSG message; PeekMessageA(&message, NULL, 0, 0, PM_REMOVE);) DispatchMessageA(&message);
    }
}

static HWND open_window(void)
{
    WNDCLASSA kind = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "player"};
    RECT frame = {0, 0, SIDE, SIDE};
    RegisterClassA(&kind);
    AdjustWindowRect(&frame, WS_CAPTION | WS_SYSMENU, FALSE);
    int width = frame.right - frame.left, height = frame.bottom - frame.top;
    return CreateWindowA("player", "player", WS_CAPTION | WS_SYSMENU, 0, 0, width, height, NULL, NULL, NULL, NULL);
}

int main(int count, char **words)
{
    const ObModel *model = &OB_MODEL;
    if (count < 2 || count == 4) fail("usage", "player DIR [CLIP [SECONDS OUT.ppm [CAMERA]]]");
    int index = count > 2 ? atoi(words[2]) : model->idle;
    if (index >= model->clips_count) fail("there is no such clip", words[2]);
    const ObClip *clip = index < 0 ? &model->rest : &model->clips[index];

    Matrix camera[2];
    frame_model(model, &camera[0], &camera[1]);
    if (count > 5) memcpy(camera, read_file(".", words[5], sizeof camera), sizeof camera);

    HWND window = open_window();
    Stage stage = {model, open_device(window, model)};
    load(&stage, words[1]);
    printf("blending on the %s\n", stage.blends_itself ? "processor: this device cannot index matrices" : "device");
    if (count > 4) {
        draw_frame(&stage, clip, atof(words[3]), &camera[0], &camera[1]);
        save_frame(&stage, words[4]);
    } else
        play(&stage, window, clip, &camera[0], &camera[1]);
    return 0;
}
