/* Saves the joints that the example player works out at each time given, then the name of the model. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

#include "algebra.h"
#include "pose.h"

static char keys[1 << 22];
static Matrix view, bones[1024], joints[1024];

int main(int count, char **words)
{
    if (!fread(keys, 1, sizeof keys, fopen("keys.bin", "rb")) || !fread(&view, sizeof view, 1, fopen("view", "rb")))
        return 1;
    FILE *out = fopen("joints.bin", "wb");
    for (int i = 1; i < count; i++) {
        Moment now = {&OB_MODEL, keys, &OB_MODEL.clips[0], atof(words[i])};
        place(&now, &view, bones, joints);
        fwrite(joints, sizeof(Matrix), OB_MODEL.joints_count, out);
    }
    fputs(OB_MODEL.name, out);
    return fclose(out);
}
