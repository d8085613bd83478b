#include "cli/cli.h"

int main(int argc, char **argv) { return earl_cli_main(argc, argv, &(earl_cli_host){0}); }
