/* The 7-point Laplacian on a cube of n^3 points, and vectors over those points.
 *
 * A vector has a layer of zeros around the cube, which is the boundary condition. All threads of
 * an OpenMP team make each call that takes vectors together, and share the work. */
#ifndef SOLVER_GRID_H
#define SOLVER_GRID_H

/** A vector of zeros, to be freed with free(). NULL if memory is short. */
double *grid_vector(int n);

/** Sets a vector to rough values that are the same in every run. */
void grid_fill(int n, double *x);

/** y = A x */
void grid_apply(int n, const double *x, double *y);

/** z = M^-1 r, where M is the symmetric red-black Gauss-Seidel approximation of A. */
void grid_precondition(int n, const double *r, double *z);

/** y = a x + b y */
void grid_combine(int n, double a, const double *x, double b, double *y);

/** Every thread gets the same result. */
double grid_dot(int n, const double *x, const double *y);

#endif
