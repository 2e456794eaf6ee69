/* Each job is a shader's text. Its result is the bytecode from Wine's assembler, or nothing if that refuses it. */

#define COBJMACROS
#include "jobs.h"
#include <d3dcommon.h>

static HRESULT(WINAPI *assemble)(const void *, SIZE_T, const char *, void *, void *, UINT, ID3DBlob **, ID3DBlob **);

static void job(void)
{
    Blob text = read_blob();
    ID3DBlob *code;
    if (FAILED(assemble(text.data, text.size, NULL, NULL, NULL, 0, &code, NULL)))
        write_blob("", 0);
    else
        write_blob(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code));
}

int main(void)
{
    assemble = (void *)GetProcAddress(LoadLibraryA("d3dcompiler_43.dll"), "D3DAssemble");
    return assemble ? run_jobs(job) : 1;
}
