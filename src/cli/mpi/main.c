/* earl-mpi: the command line on every rank of an MPI job. The ranks share their work through files
 * (store/cluster.h), so MPI carries only barriers, a folder's name and an error's message. */
#include "api/options.h"
#include "cli/cli.h"
#include "store/cluster.h"

#include <limits.h>
#include <mpi.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { MOST_EXCHANGES = 8, NAME_BYTES = PATH_MAX + 32, MESSAGE_BYTES = 4096 };

/* It is static so that the handler of signals can remove the files. */
static struct {
  earl_cluster cluster;
  char folder[PATH_MAX], name[NAME_BYTES];
  char own_files[MOST_EXCHANGES][NAME_BYTES];
  volatile sig_atomic_t exchanges;
  bool has_failed;
} job;

/* Sleeps while it waits: the cores are better spent on the threads of a rank that is still busy. */
static int lowest_of_all(int own) {
  int lowest = own;
  MPI_Request request;
  MPI_Iallreduce(&own, &lowest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done;)
    nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return lowest;
}

/* Every meeting of the ranks is this one operation, so a rank that fails and goes straight to the
 * end meets the others wherever they are. Each gets the error of the lowest that failed. */
static earl_error *agree(earl_error *error) {
  if (job.has_failed) return error;
  int rank = (int)job.cluster.rank, first_failed = lowest_of_all(error ? rank : INT_MAX);
  if (first_failed == INT_MAX) return NULL;
  job.has_failed = true;
  struct {
    earl_error_code code;
    char message[MESSAGE_BYTES];
  } failure = {0};
  if (error) {
    failure.code = earl_error_get_code(error);
    snprintf(failure.message, sizeof failure.message, "%s", earl_error_message(error));
  }
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first_failed, MPI_COMM_WORLD);
  if (rank == first_failed) return error;
  earl_error_destroy(error);
  return earl_error_create(failure.code, "%s", failure.message);
}

static earl_error *barrier(earl_cluster *cluster) {
  (void)cluster;
  return agree(NULL);
}

static const char *name_file(earl_cluster *cluster, unsigned rank) {
  (void)cluster;
  snprintf(job.name, sizeof job.name, "%s/%d-%u", job.folder, (int)job.exchanges, rank);
  return job.name;
}

static earl_error *begin_exchange(earl_cluster *cluster) {
  if (job.exchanges == MOST_EXCHANGES)
    return earl_error_create(EARL_ERR_LIMIT, "the ranks exchange too often");
  job.exchanges++;
  memcpy(job.own_files[job.exchanges - 1], name_file(cluster, cluster->rank), NAME_BYTES);
  return NULL;
}

/* The last rank to get here finds the folder empty. */
static void remove_files(void) {
  for (int i = 0; i < job.exchanges; i++) unlink(job.own_files[i]);
  rmdir(job.folder);
}

static void end_by_signal(int number) {
  remove_files();
  raise(number);
}

static earl_error *configure(void *data, earl_options *options, const char *scratch) {
  (void)data;
  if (!scratch) scratch = ".";
  earl_error *error = earl_options_set_scratch(options, scratch);
  if (!error && job.cluster.rank == 0) {
    snprintf(job.folder, sizeof job.folder, "%s/earl-scratch-XXXXXX", scratch);
    if (!mkdtemp(job.folder)) error = earl_error_errno("cannot make a folder in '%s'", scratch);
  }
  EARL_TRY(agree(error));
  MPI_Bcast(job.folder, sizeof job.folder, MPI_CHAR, 0, MPI_COMM_WORLD);
  const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
  const struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND};
  for (size_t i = 0; i < EARL_COUNT(signals); i++) sigaction(signals[i], &action, NULL);
  options->cluster = &job.cluster;
  return NULL;
}

static earl_error *finish(void *data, earl_error *error) {
  (void)data;
  error = agree(error);
  remove_files();
  return error;
}

int main(int argc, char **argv) {
  int provided = 0, rank = 0, size = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  job.cluster =
      (earl_cluster){(unsigned)rank, (unsigned)size, name_file, begin_exchange, barrier, false};
  earl_cli_host host = {.name = "earl-mpi",
                        .commands = "analyze index",
                        .silent = rank != 0,
                        .configure = configure,
                        .finish = finish};
  int status = earl_cli_main(argc, argv, &host);
  fflush(NULL);
  MPI_Finalize();
  return rank == 0 ? status : 0; /* One status is enough, and spares the launcher's complaints. */
}
