/* Solves Poisson's equation on a cube by preconditioned conjugate gradients, with OpenMP. */
#ifndef SOLVER_CG_H
#define SOLVER_CG_H

#include <stdbool.h>

struct cg_result {
    int threads;
    int iterations;
    double residual; /**< |b - A x| / |b|, computed afresh from the solution */
};

/** Iterates on n^3 points until the relative residual is below `tolerance`, at most 10 n
 *  times. False if memory is short. */
bool cg_solve(int n, double tolerance, struct cg_result *result);

#endif
