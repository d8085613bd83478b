/* Stands for `earl view` in a build without libmicrohttpd. */
#include "cli/table.h"

earl_error *earl_cli_view(earl_cli *cli) {
  (void)cli;
  return earl_error_create(EARL_ERR_LIMIT,
                           "this earl was built without libmicrohttpd, which 'view' needs; "
                           "'earl analyze TRACE -o report.html' writes the page as a file");
}
