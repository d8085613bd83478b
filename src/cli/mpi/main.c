/* earl-mpi: the command line on every rank of an MPI job, and the cluster (store/cluster.h) that
 * they form. */
#include "api/options.h"
#include "base/temporary.h"
#include "cli/cli.h"
#include "store/cluster.h"

#include <limits.h>
#include <mpi.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { NAME_BYTES = PATH_MAX + 32, MESSAGE_BYTES = 4096, PIECE_BYTES = 1 << 24 };

/* It is static so that the handler of signals can remove the files. */
static struct {
  earl_cluster cluster;
  earl_temporary made; /* The folder, on rank 0. */
  char folder[PATH_MAX], name[NAME_BYTES];
  volatile sig_atomic_t exchanges;
  bool has_failed;
} job;

/* Sleeps while it waits, and the longer the longer it has waited: the cores are better spent on a
 * rank that is still busy. A test moves only so many messages, so it makes several in a row. */
static void await(MPI_Request *requests, size_t count) {
  const long shortest_ns = 50000, longest_ns = 4000000;
  const int tests_in_a_row = 4;
  for (long ns = shortest_ns;; ns = earl_min(longest_ns, ns + ns / 2)) {
    int done = 0;
    for (int i = 0; i < tests_in_a_row && !done; i++)
      MPI_Testall((int)count, requests, &done, MPI_STATUSES_IGNORE);
    if (done) return;
    nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
  }
}

static int lowest_of_all(int own) {
  int lowest = own;
  MPI_Request request;
  MPI_Iallreduce(&own, &lowest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
  await(&request, 1);
  return lowest; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): await() completes it.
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

/* Starts to send or receive one message, in pieces that MPI can count. */
static MPI_Request *start(bool sends, const earl_bytes *bytes, int peer, MPI_Request *next) {
  for (size_t done = 0; done < bytes->count; done += PIECE_BYTES) {
    const int size = (int)earl_min(PIECE_BYTES, (int64_t)(bytes->count - done));
    if (sends) MPI_Isend(bytes->at + done, size, MPI_BYTE, peer, 0, MPI_COMM_WORLD, next++);
    else MPI_Irecv(bytes->at + done, size, MPI_BYTE, peer, 0, MPI_COMM_WORLD, next++);
  }
  return next;
}

static earl_error *deliver(earl_cluster *cluster, const earl_bytes *out, earl_bytes *in) {
  const unsigned size = cluster->size;
  EARL_AUTOVEC(uint64_t) sizes = {0}; /* Those sent, and then those received. */
  EARL_AUTOVEC(MPI_Request) requests = {0};
  EARL_TRY(agree(earl_vec_fill(&sizes, (size_t)2 * size, 0)));
  for (unsigned peer = 0; peer < size; peer++)
    sizes.at[peer] = peer == cluster->rank ? 0 : out[peer].count;
  MPI_Request request;
  MPI_Ialltoall(sizes.at, 1, MPI_UINT64_T, sizes.at + size, 1, MPI_UINT64_T, MPI_COMM_WORLD,
                &request);
  await(&request, 1);
  size_t pieces = 0; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): await() completes it.
  EARL_EACH (bytes, sizes) pieces += *bytes / PIECE_BYTES + 1;
  earl_error *error = earl_vec_reserve(&requests, pieces);
  for (unsigned peer = 0; peer < size && !error; peer++) {
    in[peer].count = 0;
    error = earl_vec_resize(&in[peer], sizes.at[size + peer]);
  }
  EARL_TRY(agree(error));
  MPI_Request *next = requests.at;
  for (unsigned peer = 0; peer < size; peer++) {
    if (peer == cluster->rank) continue;
    next = start(false, &in[peer], (int)peer, next);
    next = start(true, &out[peer], (int)peer, next);
  }
  await(requests.at, (size_t)(next - requests.at));
  return NULL;
}

/* It is safe in a handler of signals, as snprintf() is not. */
static void name_file_of(char name[NAME_BYTES], unsigned exchange, unsigned rank) {
  char *next = stpcpy(stpcpy(name, job.folder), "/");
  const uint64_t number = (uint64_t)exchange << 32 | rank;
  for (int shift = 60; shift >= 0; shift -= 4) *next++ = "0123456789abcdef"[number >> shift & 15];
  *next = '\0';
}

static const char *name_file(earl_cluster *cluster, unsigned rank) {
  (void)cluster;
  name_file_of(job.name, job.exchanges, rank);
  return job.name;
}

static earl_error *begin_exchange(earl_cluster *cluster) {
  (void)cluster;
  job.exchanges++;
  return NULL;
}

/* The last rank to get here finds the folder empty. */
static void remove_files(void) {
  char name[NAME_BYTES];
  for (int i = 1; i <= job.exchanges; i++) {
    name_file_of(name, i, job.cluster.rank);
    unlink(name);
  }
  rmdir(job.folder);
}

static earl_error *configure(void *data, earl_options *options, const char *scratch) {
  (void)data;
  if (!scratch) scratch = ".";
  earl_error *error = earl_options_set_scratch(options, scratch);
  if (!error && job.cluster.rank == 0) {
    const int length = snprintf(job.folder, sizeof job.folder, "%s/", scratch);
    const int folder = earl_temporary_create(&job.made, job.folder, length, true);
    if (folder < 0) error = earl_error_errno("cannot make a folder in '%s'", scratch);
    else close(folder);
    memcpy(job.folder, job.made.path, sizeof job.folder);
  }
  EARL_TRY(agree(error));
  MPI_Bcast(job.folder, sizeof job.folder, MPI_CHAR, 0, MPI_COMM_WORLD);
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
  job.cluster = (earl_cluster){(unsigned)rank, (unsigned)size, name_file,
                               begin_exchange, barrier,        .deliver = deliver};
  earl_cli_host host = {.name = "earl-mpi",
                        .commands = "analyze index",
                        .silent = rank != 0,
                        .is_relayed = true,
                        .configure = configure,
                        .finish = finish,
                        .clean_up = remove_files};
  int status = earl_cli_main(argc, argv, &host);
  earl_vec_free(&job.cluster.owners);
  fflush(NULL);
  MPI_Finalize();
  return rank == 0 ? status : 0; /* One status is enough, and spares the launcher's complaints. */
}
