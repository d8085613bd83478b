/* A program to record, for two ranks. Rank 1 waits for a late message, a late non-blocking one and
 * a late arrival at a barrier, in that order. */
#include <mpi.h>
#include <unistd.h>

enum { DELAY_MICROSECONDS = 50000 };

int main(int argc, char **argv) {
  int rank = 0, value = 0;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    for (int tag = 1; tag <= 2; tag++) {
      usleep(DELAY_MICROSECONDS);
      MPI_Send(&value, 1, MPI_INT, 1, tag, MPI_COMM_WORLD);
    }
    usleep(DELAY_MICROSECONDS);
  } else {
    MPI_Recv(&value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(&value, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
