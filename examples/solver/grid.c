#include "grid.h"

#include <prof/prof.h>
#include <stdlib.h>

enum color {
    RED,
    BLACK
};

static size_t point(int n, int i, int j, int k)
{
    size_t edge = (size_t)n + 2;
    return ((size_t)k * edge + (size_t)j) * edge + (size_t)i;
}

static size_t vector_length(int n)
{
    return point(n, n + 1, n + 1, n + 1) + 1;
}

static double neighbor_sum(int n, const double *x, int i, int j, int k)
{
    return x[point(n, i - 1, j, k)] + x[point(n, i + 1, j, k)] + x[point(n, i, j - 1, k)] +
           x[point(n, i, j + 1, k)] + x[point(n, i, j, k - 1)] + x[point(n, i, j, k + 1)];
}

double *grid_vector(int n)
{
    return calloc(vector_length(n), sizeof(double));
}

void grid_fill(int n, double *x)
{
    PROF_SCOPE("fill");
#pragma omp for
    for (int k = 1; k <= n; k++)
        for (int j = 1; j <= n; j++)
            for (int i = 1; i <= n; i++)
                x[point(n, i, j, k)] = 1 + (i * j + 7 * k) % 13;
}

void grid_apply(int n, const double *x, double *y)
{
    PROF_SCOPE("stencil");
#pragma omp for
    for (int k = 1; k <= n; k++)
        for (int j = 1; j <= n; j++)
            for (int i = 1; i <= n; i++)
                y[point(n, i, j, k)] = 6 * x[point(n, i, j, k)] - neighbor_sum(n, x, i, j, k);
}

/* A point's neighbors all have the other color, so the points of one color are independent. */
static void sweep(int n, enum color color, const double *r, double *z)
{
    PROF_SCOPE("sweep");
    prof_arg_string("color", color == RED ? "red" : "black");
#pragma omp for
    for (int k = 1; k <= n; k++)
        for (int j = 1; j <= n; j++)
            for (int i = 1 + (j + k + (int)color) % 2; i <= n; i += 2)
                z[point(n, i, j, k)] = (r[point(n, i, j, k)] + neighbor_sum(n, z, i, j, k)) / 6;
}

void grid_precondition(int n, const double *r, double *z)
{
    PROF_SCOPE("precondition");
    size_t length = vector_length(n);
#pragma omp for
    for (size_t i = 0; i < length; i++)
        z[i] = 0;
    sweep(n, RED, r, z);
    sweep(n, BLACK, r, z);
    sweep(n, RED, r, z);
}

void grid_combine(int n, double a, const double *x, double b, double *y)
{
    PROF_SCOPE("combine");
    size_t length = vector_length(n);
#pragma omp for
    for (size_t i = 0; i < length; i++)
        y[i] = a * x[i] + b * y[i];
}

double grid_dot(int n, const double *x, const double *y)
{
    PROF_SCOPE("dot");
    size_t length = vector_length(n);
    static double sum; /* static, so that the team shares it */
#pragma omp single
    sum = 0;
#pragma omp for reduction(+ : sum)
    for (size_t i = 0; i < length; i++)
        sum += x[i] * y[i];
    double result = sum;
    /* No thread may reset the sum in its next call before all have read it. */
#pragma omp barrier
    return result;
}
