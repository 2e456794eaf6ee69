/* Jobs arrive in jobs.bin and results leave in results.bin, as DWORDs and as blobs with their size before them. */

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define MUST(call) \
    do { \
        HRESULT result = (call); \
        if (FAILED(result)) { \
            printf("%s failed with 0x%08X\n", #call, (unsigned)result); \
            exit(1); \
        } \
    } while (0)

typedef struct {
    DWORD size;
    void *data;
} Blob;

static FILE *jobs, *results;

static inline DWORD read_word(void)
{
    DWORD word;
    if (fread(&word, sizeof word, 1, jobs) != 1) exit(2);
    return word;
}

static inline Blob read_blob(void)
{
    Blob blob = {read_word()};
    blob.data = calloc(blob.size + 1, 1);
    if (fread(blob.data, 1, blob.size, jobs) != blob.size) exit(2);
    return blob;
}

static inline void write_blob(const void *data, DWORD size)
{
    fwrite(&size, sizeof size, 1, results);
    fwrite(data, 1, size, results);
}

static inline int run_jobs(void (*job)(void))
{
    jobs = fopen("jobs.bin", "rb");
    results = fopen("results.bin", "wb");
    if (!jobs || !results) return 2;
    for (DWORD left = read_word(); left; left--) job();
    return fclose(results);
}
