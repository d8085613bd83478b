#include "cli/table.h"

#include <stdio.h>

const char earl_cli_about[] =
    "finds where a parallel program loses time, and why, in OTF2 and PyTorch traces";

const char earl_cli_about_traces[] =
    "TRACE is an OTF2 anchor file or a folder that holds exactly one; a .json or .json.gz trace, "
    "as "
    "from torch.profiler, or a folder with one for each rank; or a saved index. Options may "
    "stand before or after it. Results go to stdout; warnings and progress go to stderr.";

const earl_cli_option earl_cli_options[OPTION_COUNT] = {
    [OPTION_FORMAT] = {"format", 0, VALUE_CHOICE, "FORMAT",
                       "Choose the form of the output. The extension of -o implies one."},
    [OPTION_OUTPUT] =
        {"output", 'o', VALUE_FILE, "PATH",
         "Write there, whole or not at all. Where there is --format, it may be repeated."},
    [OPTION_MAX] = {"max", 0, VALUE_TEXT, "METRIC=LIMIT",
                    "Fail if a metric or an efficiency is above the limit. May be repeated."},
    [OPTION_MIN] = {"min", 0, VALUE_TEXT, "METRIC=LIMIT",
                    "Fail if it is below the limit. May be repeated."},
    [OPTION_BASELINE] = {"baseline", 0, VALUE_FILE, "FILE",
                         "Compare limits that have a sign with this saved result or trace."},
    [OPTION_WEAK] = {"weak", 0, VALUE_NONE, NULL, "Take the work to grow with the threads."},
    [OPTION_PATTERN] = {"pattern", 0, VALUE_FILE, "FILE|DIR",
                        "Add patterns of your own. May be repeated."},
    [OPTION_SET] = {"set", 0, VALUE_TEXT, "NAME.PARAMETER=VALUE",
                    "Change a parameter of a pattern. May be repeated."},
    [OPTION_ONLY] = {"only", 0, VALUE_TEXT, "NAME,...",
                     "Report only these metrics and their children."},
    [OPTION_FROM] = {"from", 0, VALUE_SECONDS, "SECONDS",
                     "Start this long after the first event; 250ms and 40us work too."},
    [OPTION_TO] = {"to", 0, VALUE_SECONDS, "SECONDS", "Stop this long after the first event."},
    [OPTION_PHASE] = {"phase", 0, VALUE_CHOICE, "all|main",
                      "With main, leave out start-up and shutdown."},
    [OPTION_WITHIN] = {"within", 0, VALUE_TEXT, "REGION",
                       "Count only regions that match this PCRE2 pattern, and their callees."},
    [OPTION_PROCESS] = {"process", 0, VALUE_TEXT, "LIST",
                        "Take only these processes, such as 0,4-7."},
    [OPTION_TINY] = {"tiny", 0, VALUE_SECONDS, "SECONDS",
                     "Leave out of an archive your regions whose visits are shorter on average."},
    [OPTION_NO_WAITS] = {"no-waits", 0, VALUE_NONE, NULL,
                         "Leave out the tracks of the waits and the critical path."},
    [OPTION_NO_ROOT_CAUSE] = {"no-root-cause", 0, VALUE_NONE, NULL,
                              "Skip the critical path and the delay costs."},
    [OPTION_CAUSES] =
        {"causes", 0, VALUE_CHOICE, "all|scalasca|none",
         "Follow every wait to its cause, only those that Scalasca follows, or none."},
    [OPTION_PREDICT] = {"predict", 0, VALUE_NONE, NULL,
                        "Add what balancing and what halving each top cause would gain."},
    [OPTION_PORT] = {"port", 0, VALUE_PORT, "N",
                     "Listen on this port; 0, the default, takes a free one."},
    [OPTION_FIX_CLOCKS] = {"fix-clocks", 0, VALUE_NONE, NULL,
                           "Shift times so that no receive precedes its send."},
    [OPTION_ROLE] = {"role", 0, VALUE_TEXT, "REGION=ROLE",
                     "Say what matching regions are, as in spin=synchronisation. May be repeated."},
    [OPTION_SALVAGE] = {"salvage", 0, VALUE_NONE, NULL,
                        "Read what is readable of a damaged trace, for a partial result."},
    [OPTION_STRICT] = {"strict", 0, VALUE_NONE, NULL, "Fail if the trace has any defect."},
    [OPTION_THREADS] = {"threads", 'j', VALUE_COUNT, "N",
                        "Work on N threads. The default is the CPUs that the process may use."},
    [OPTION_MEMORY] = {"memory", 0, VALUE_SIZE, "SIZE",
                       "Keep about this much resident, such as 512M or 2G."},
    [OPTION_SCRATCH] = {"scratch", 0, VALUE_FOLDER, "DIR",
                        "Keep there what does not fit in memory."},
    [OPTION_READER] = {"reader", 0, VALUE_CHOICE, "earl|libotf2",
                       "Choose the decoder of events. Both give the same result."},
    [OPTION_QUIET] = {"quiet", 'q', VALUE_NONE, NULL,
                      "Show no progress or banner, and no warnings unless the result is partial."},
    [OPTION_HELP] = {"help", 'h', VALUE_NONE, NULL, "Show help with examples."},
    [OPTION_VERSION] = {"version", 0, VALUE_NONE, NULL, "Show the version."},
};

#define ON_TRACE (OPTIONS_ALWAYS | OPTIONS_READING)
#define WRITING (OPTION(FORMAT) | OPTION(OUTPUT))
#define PATTERNS (OPTION(PATTERN) | OPTION(SET))
#define WINDOW (OPTION(FROM) | OPTION(TO))
#define CAUSES (OPTION(NO_ROOT_CAUSE) | OPTION(CAUSES))
#define ANALYSING (PATTERNS | OPTION(ONLY) | WINDOW | OPTION(PHASE) | OPTION(WITHIN) | CAUSES)

const earl_cli_command earl_cli_commands[] = {
    {"analyze",
     "TRACE",
     1,
     1,
     "Report where time is lost, and why",
     "Runs the patterns over a trace, follows each wait back to its cause, and reports what costs "
     "most. The text report fits a screen; the other formats hold every figure.",
     "text|csv|json|html|cubex|filter",
     ON_TRACE | WRITING | ANALYSING | OPTION(PREDICT),
     {{"analyze examples/stencil", "The findings, the costliest first."},
      {"analyze examples/stencil -o report.html -o result.json",
       "A page to explore and to share, and every figure, from one analysis."},
      {"analyze examples/stencil --from 0.5 --only mpi_latesender --format csv",
       "One metric, by call path and location, for a part of the run."},
      {"analyze examples/stencil --predict", "What fixing each cause would gain."}},
     earl_cli_analyze},
    {"view",
     "TRACE",
     1,
     1,
     "Explore a trace in the browser, down to each event",
     "Analyses a trace, prints an address, and serves the report's page there until Ctrl-C. Its "
     "timeline has every event of a trace of any size, and predicts what a change would gain. Only "
     "this machine can connect, and only with the token in the address; from another, use ssh -L.",
     NULL,
     ON_TRACE | ANALYSING | OPTION(PORT),
     {{"view examples/stencil", "Open the address that it prints."},
      {"view examples/stencil --memory 2G -j 4", "The same, with a fair share of a login node."}},
     earl_cli_view},
    {"info",
     "TRACE",
     1,
     1,
     "Show sizes, producer and defects",
     "Shows a trace's sizes, producer, duration and paradigms, explains each defect and its effect "
     "on the figures, and lists the kinds of record that no pattern uses.",
     "text|csv|json",
     ON_TRACE | WRITING | PATTERNS,
     {{"info examples/stencil", "What is in the trace."},
      {"info examples/stencil --strict --format json", "The same for a program, if it is sound."}},
     earl_cli_info},
    {"repl",
     "[TRACE]",
     0,
     1,
     "Explore a trace at a Lua prompt",
     "Starts a Lua prompt with the globals earl and trace. Type help() there for a tour; Tab "
     "completes names, Ctrl-C stops a query and Ctrl-D leaves. The word repl may be left out. With "
     "piped input it shows no prompt, and fails at the end if any line did.",
     NULL,
     ON_TRACE | PATTERNS,
     {{"examples/stencil", "The prompt, with the trace open."},
      {"repl", "The prompt alone; earl.open() opens traces."}},
     earl_cli_repl},
    {"run",
     "SCRIPT [TRACE [ARG...]]",
     1,
     SIZE_MAX,
     "Run a Lua script",
     "Runs a Lua script, or stdin if SCRIPT is -, with the globals earl, trace and arg. require "
     "finds modules beside the script. After TRACE, options that earl does not know go to the "
     "script, as does everything after --; and so do a --pattern that names no Lua file or folder, "
     "and a --set that is not NAME.PARAMETER=VALUE. A script may start with #!/usr/bin/env earl.",
     NULL,
     ON_TRACE | PATTERNS | OPTION(OUTPUT),
     {{"run examples/busiest.lua examples/stencil 3", "A script with one argument."}},
     earl_cli_run},
    {"eval",
     "CODE [TRACE]",
     1,
     2,
     "Print the value of a Lua expression",
     "Runs a Lua expression or chunk with the globals earl and trace, and prints what it returns. "
     "With -o FILE.csv or FILE.json it writes all rows of a selection or table, and with FILE.svg "
     "a "
     "plot.",
     NULL,
     ON_TRACE | PATTERNS | OPTION(OUTPUT),
     {{"eval '#trace' examples/stencil", "The number of events."},
      {"eval 'trace:visits():by(\"region\"):sum(\"exclusive\"):top(5)' examples/stencil",
       "The five costliest regions."}},
     earl_cli_eval},
    {"patterns",
     "[NAME]",
     0,
     1,
     "List the patterns, or explain one",
     "Shows the tree of patterns and metrics; or, for one of them, its definition, advice, "
     "parameters and source.",
     NULL,
     OPTIONS_ALWAYS | OPTION(OUTPUT) | PATTERNS,
     {{"patterns", "The whole tree."}, {"patterns mpi_latesender", "One pattern."}},
     earl_cli_patterns},
    {"export",
     "TRACE",
     1,
     1,
     "Write events for Perfetto, pandas, R or OTF2's tools",
     "Writes the events of a trace, or of a time window or some processes of it. The chrome format "
     "opens in Perfetto, with message flows, counters, waits and the critical path. The otf2 "
     "format is "
     "an archive in the folder that -o names, for Vampir, Scalasca and earl.",
     "csv|chrome|otf2",
     ON_TRACE | WRITING | PATTERNS | WINDOW | OPTION(PROCESS) | OPTION(TINY) | OPTION(NO_WAITS) |
         CAUSES,
     {{"export examples/stencil -o stencil.json", "All of it, for Perfetto."},
      {"export examples/stencil --format csv --process 2-3 --from 0.5 --to 0.6",
       "A tenth of a second on two ranks, as a table."},
      {"export examples/stencil --format otf2 --from 0.4 --to 0.5 --tiny 10us -o part",
       "A smaller trace, for any tool that reads OTF2."}},
     earl_cli_export},
    {"diff",
     "OLD NEW",
     2,
     2,
     "Show what changed between two runs",
     "Compares two traces or saved JSON results by metric and call path, the largest change first. "
     "Runs of different sizes are compared by their means per location, or per process if only the "
     "threads differ.",
     "text|csv|json",
     ON_TRACE | WRITING | ANALYSING,
     {{"analyze examples/stencil -o before.json", "Save a result,"},
      {"diff before.json examples/stencil", "and compare a later run with it."}},
     earl_cli_diff},
    {"check",
     "TRACE --max METRIC=LIMIT...",
     1,
     1,
     "Fail if a run exceeds a limit",
     "Holds a trace or a saved JSON result against limits, and exits with status 3 if it breaks "
     "one. LIMIT is a time (0.5s), a number, or a share of all time (5%). With a sign (+10%) it is "
     "a change from the baseline.",
     "text|csv|json",
     ON_TRACE | WRITING | ANALYSING | OPTION(MAX) | OPTION(MIN) | OPTION(BASELINE),
     {{"check examples/stencil --max mpi_latesender=25%", "A limit on a share of all time."},
      {"analyze examples/stencil -o baseline.json", "Save a result,"},
      {"check examples/stencil --baseline baseline.json --max mpi=+10%",
       "and allow MPI a tenth more than it took there."}},
     earl_cli_check},
    {"scaling",
     "RUN...",
     1,
     1000,
     "Show how a program scales, and what stops it",
     "Compares the main phases of traces or saved JSON results with the run that has the fewest "
     "threads: run time, speed-up, global efficiency and its factors, and then the regions that "
     "stop scaling.",
     "text|csv|json|html",
     ON_TRACE | WRITING | PATTERNS | CAUSES | OPTION(WEAK),
     {{"analyze examples/stencil --phase main -o small.json", "Save a run,"},
      {"scaling small.json examples/stencil -o - -o scaling.html",
       "and compare others with it, as text and as a page with plots."}},
     earl_cli_scaling},
    {"index",
     "TRACE -o DIR",
     1,
     1,
     "Save an index that opens at once",
     "Reads a trace and saves its index in DIR, which then serves as TRACE in every command. The "
     "index is refused once the trace's files change.",
     NULL,
     (ON_TRACE & ~OPTION(FIX_CLOCKS)) | OPTION(OUTPUT),
     {{"index examples/stencil -o stencil.index", "Read the trace once,"},
      {"info stencil.index", "and map it from then on."}},
     earl_cli_index},
    {0},
};

const earl_cli_term earl_cli_statuses[] = {
    {"0", "Success."},
    {"1", "Failure, such as a damaged trace, an error in a script or a full disk."},
    {"2", "Wrong usage."},
    {"3", "A limit of check is exceeded."},
    {0},
};

const earl_cli_term earl_cli_environment[] = {
    {"NO_COLOR", "If it is set and not empty, a terminal gets no colour."},
    {"COLUMNS", "The width of text that does not go to a terminal."},
    {"EARL_PATTERN_PATH", "Files and folders of further patterns, with colons between them."},
    {"TMPDIR", "The default of earl's --scratch, but not of earl-mpi's; without it, /var/tmp."},
    {"XDG_CONFIG_HOME", "The prompt first runs earl/init.lua there; the default is ~/.config."},
    {"XDG_STATE_HOME", "The prompt keeps earl/history there; the default is ~/.local/state."},
    {0},
};

const char *earl_cli_option_value(earl_cli_option_id id, const earl_cli_command *command) {
  return id == OPTION_FORMAT && command ? command->formats : earl_cli_options[id].value;
}

earl_cli_label earl_cli_option_label(earl_cli_option_id id, const earl_cli_command *command) {
  const earl_cli_option *option = &earl_cli_options[id];
  const char *value = earl_cli_option_value(id, command);
  const char letter[] = {'-', option->letter, ',', ' ', 0};
  earl_cli_label label;
  snprintf(label.text, sizeof label.text, "%s--%s%s%s", option->letter ? letter : "", option->name,
           value ? " " : "", value ? value : "");
  return label;
}
