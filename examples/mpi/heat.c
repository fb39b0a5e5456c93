/* Heat along a rod, cut into one piece for each rank. docs/workloads/mpi.md says how to trace it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 200000, STEPS = 20 };

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    double *now = calloc(CELLS + 2, sizeof *now), *next = calloc(CELLS + 2, sizeof *next);
    double rate = 0.25, heat = 0;
    MPI_Bcast(&rate, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    now[CELLS / 2] = 1;

    for (int step = 0; step < STEPS; step++) {
        MPI_Request requests[4];
        MPI_Irecv(now, 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, requests);
        MPI_Irecv(now + CELLS + 1, 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, requests + 1);
        MPI_Isend(now + 1, 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, requests + 2);
        MPI_Isend(now + CELLS, 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, requests + 3);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        double own = 0;
        for (int i = 1; i <= CELLS; i++) {
            next[i] = now[i] + rate * (now[i - 1] - 2 * now[i] + now[i + 1]);
            own += next[i];
        }
        double *old = now;
        now = next;
        next = old;
        MPI_Allreduce(&own, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }

    if (rank > 0) {
        MPI_Send(now + 1, CELLS, MPI_DOUBLE, 0, 2, MPI_COMM_WORLD);
    } else {
        for (int piece = 1; piece < size; piece++) {
            MPI_Recv(next, CELLS, MPI_DOUBLE, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        printf("heat %g\n", heat);
    }
    free(now);
    free(next);
    MPI_Finalize();
    return 0;
}
