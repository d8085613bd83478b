#include "cli/terminal.h"
#include "cli/view/server.h"
#include "cli/work.h"

#include <signal.h>

/* Serves until a signal comes. The server's threads inherit the mask, and leave it to this one. */
static earl_error *serve(earl_server *server, earl_viewer *viewer) {
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, SIGINT);
  sigaddset(&ending, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &ending, NULL);
  signal(SIGPIPE, SIG_IGN);
  EARL_TRY(earl_server_start(server, viewer));
  earl_cli_clear_progress();
  puts(earl_server_url(server).text);
  EARL_TRY(earl_cli_flush());
  earl_cli_note("open that address in a browser; Ctrl-C stops the server");
  sigwait(&ending, &(int){0});
  // A second signal ends even work that has stopped asking whether to go on.
  pthread_sigmask(SIG_UNBLOCK, &ending, NULL);
  return NULL;
}

earl_error *earl_cli_view(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  EARL_CLEANUP(earl_viewer_destroyp) earl_viewer *viewer = NULL;
  EARL_CLEANUP(earl_server_destroyp) earl_server *server = NULL;
  EARL_TRY(earl_server_create((uint16_t)earl_cli_number(cli, OPTION_PORT, 0), &server));
  earl_options_set_progress(cli->options, earl_server_progress, NULL);
  EARL_TRY(earl_cli_analyze_trace(&work, cli->operands[0]));
  EARL_TRY(earl_cli_warn(&work));
  EARL_TRY(earl_viewer_create(work.analysis, work.result, &viewer));
  return serve(server, viewer);
}
