/* Vectors and matrices. Matrices are for row vectors, so each of the first three rows is an axis. */

#include <math.h>

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    float m[4][4];
} Matrix;

static const Matrix IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

static Vector vector(const float *xyz) { return (Vector){xyz[0], xyz[1], xyz[2]}; }
static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector scale(Vector a, float by) { return (Vector){a.x * by, a.y * by, a.z * by}; }
static float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static float length(Vector a) { return sqrtf(dot(a, a)); }
static Vector unit(Vector a) { return scale(a, 1 / sqrtf(dot(a, a) + 1e-30f)); }

static Vector cross(Vector a, Vector b)
{
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static Vector row(const Matrix *matrix, int index) { return vector(matrix->m[index]); }
static void set_row(Matrix *matrix, int index, Vector value) { memcpy(matrix->m[index], &value, sizeof value); }

static Vector turn(Vector a, const Matrix *by)
{
    return add(add(scale(row(by, 0), a.x), scale(row(by, 1), a.y)), scale(row(by, 2), a.z));
}

static Vector move(Vector a, const Matrix *by) { return add(turn(a, by), row(by, 3)); }

static Matrix matrix(const float *numbers)
{
    Matrix result;
    memcpy(&result, numbers, sizeof result);
    return result;
}

static Matrix multiply(Matrix first, Matrix then)
{
    Matrix result = {0};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++) result.m[i][j] += first.m[i][k] * then.m[k][j];
    return result;
}

static Matrix transpose(Matrix original)
{
    Matrix result;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) result.m[i][j] = original.m[j][i];
    return result;
}

/* The inverse transpose of the axes, which is how normals turn. */
static Matrix for_normals(const Matrix *of)
{
    Matrix result = IDENTITY;
    float determinant = dot(row(of, 0), cross(row(of, 1), row(of, 2)));
    for (int i = 0; i < 3; i++) {
        Vector cofactors = cross(row(of, (i + 1) % 3), row(of, (i + 2) % 3));
        set_row(&result, i, scale(cofactors, fabsf(determinant) > 1e-24f ? 1 / determinant : 1));
    }
    return result;
}

/* Scale, then rotate by a quaternion, then translate. */
static Matrix compose(Vector size, const float *q, Vector shift)
{
    Matrix result = IDENTITY;
    Vector axis = vector(q), sizes[3] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int i = 0; i < 3; i++) {
        Vector twice = scale(cross(axis, sizes[i]), 2);
        set_row(&result, i, add(add(sizes[i], scale(twice, q[3])), cross(axis, twice)));
    }
    set_row(&result, 3, shift);
    return result;
}
