#include "cg.h"

#include "grid.h"

#include <math.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_thread_num() 0
#define omp_get_num_threads() 1
#endif

struct vectors {
    double *b; /* right-hand side */
    double *x; /* solution */
    double *r; /* residual */
    double *p; /* search direction */
    double *w; /* scratch */
};

static double norm(int n, const double *x)
{
    return sqrt(grid_dot(n, x, x));
}

/* Returns the number of iterations. */
static int iterate(int n, double tolerance, const struct vectors *v)
{
    PROF_SCOPE("solve");
    prof_arg_int("points per edge", n);
    prof_arg_double("tolerance", tolerance);

    grid_combine(n, 1, v->b, 0, v->r);
    double b_norm = norm(n, v->b);
    double residual = 1;
    double previous_rho = 1;
    int iteration = 0;
    for (; residual > tolerance && iteration < 10 * n; iteration++) {
        PROF_SCOPE("iteration");
        prof_arg_int("number", iteration);

        grid_precondition(n, v->r, v->w);
        double rho = grid_dot(n, v->r, v->w);
        grid_combine(n, 1, v->w, rho / previous_rho, v->p);
        previous_rho = rho;

        grid_apply(n, v->p, v->w);
        double alpha = rho / grid_dot(n, v->p, v->w);
        grid_combine(n, alpha, v->p, 1, v->x);
        grid_combine(n, -alpha, v->w, 1, v->r);

        residual = norm(n, v->r) / b_norm;
#pragma omp master
        prof_counter("residual", residual);
    }
    return iteration;
}

/* The iteration only updates its residual, so a mistake there would go unseen without this. */
static double true_residual(int n, const struct vectors *v)
{
    PROF_SCOPE("verify");
    grid_apply(n, v->x, v->w);
    grid_combine(n, 1, v->b, -1, v->w);
    double residual_norm = norm(n, v->w);
    return residual_norm / norm(n, v->b);
}

static void solve_in_team(int n, double tolerance, const struct vectors *v,
                          struct cg_result *result)
{
    char name[32];
    snprintf(name, sizeof name, "worker %d", omp_get_thread_num());
    prof_thread_name(name);

    grid_fill(n, v->b);
    int iterations = iterate(n, tolerance, v);
    double residual = true_residual(n, v);
#pragma omp master
    *result = (struct cg_result){omp_get_num_threads(), iterations, residual};
}

bool cg_solve(int n, double tolerance, struct cg_result *result)
{
    struct vectors v = {grid_vector(n), grid_vector(n), grid_vector(n), grid_vector(n),
                        grid_vector(n)};
    bool allocated = v.b && v.x && v.r && v.p && v.w;
    if (allocated) {
#pragma omp parallel
        solve_in_team(n, tolerance, &v, result);
    }
    free(v.b);
    free(v.x);
    free(v.r);
    free(v.p);
    free(v.w);
    return allocated;
}
