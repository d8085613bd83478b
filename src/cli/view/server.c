#include "cli/view/server.h"

#include "cli/terminal.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <poll.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
  TOKEN_BYTES = 16,
  REQUEST_BYTES = 32 << 10, /* For the address and the headers together. */
  MOST_CONNECTIONS = 64,
  IDLE_SECONDS = 20,
  WORK_SECONDS = 300
};

struct earl_server {
  int socket; /* The daemon takes it over. */
  uint16_t port;
  char token[2 * TOKEN_BYTES + 1];
  earl_viewer *viewer;
  struct MHD_Daemon *daemon;
  atomic_bool is_stopping;
};

/* Cancelling */

typedef struct {
  const earl_server *server;
  int socket;
  double deadline, next_look;
} request;

/* Each connection has a thread, on which earl reports the progress of its work. */
static _Thread_local request *current;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool earl_server_progress(void *data, const char *phase, double fraction) {
  if (!current) return earl_cli_progress(data, phase, fraction);
  double time = now();
  if (time < current->next_look) return true;
  bool has_left = poll(&(struct pollfd){current->socket, .events = POLLRDHUP}, 1, 0) > 0;
  if (has_left || time > current->deadline || current->server->is_stopping) return false;
  current->next_look = time + 0.005;
  return true;
}

/* Guards */

/* A page from elsewhere can make its own name resolve to loopback, but cannot hide that name. */
static bool is_loopback(const char *host) {
  static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
  for (size_t i = 0; host && i < EARL_COUNT(names); i++) {
    size_t length = strlen(names[i]);
    if (strncasecmp(host, names[i], length) != 0) continue;
    const char *port = host + length;
    return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
  }
  return false;
}

/* It takes the same time wherever the two differ. */
static bool is_token(const earl_server *server, const char *text) {
  if (!text || strlen(text) != strlen(server->token)) return false;
  volatile int difference = 0;
  for (size_t i = 0; text[i]; i++) difference |= text[i] ^ server->token[i];
  return !difference;
}

/* Answering */

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned status,
                                 const char *type, const char *text, size_t size) {
  static const char *const headers[][2] = {{"Cache-Control", "no-store"},
                                           {"Content-Security-Policy", "frame-ancestors 'none'"},
                                           {"Referrer-Policy", "no-referrer"},
                                           {"X-Content-Type-Options", "nosniff"}};
  struct MHD_Response *response =
      MHD_create_response_from_buffer(size, (void *)text, MHD_RESPMEM_MUST_COPY);
  if (!response) return MHD_NO;
  enum MHD_Result done = MHD_add_response_header(response, "Content-Type", type);
  for (size_t i = 0; done && i < EARL_COUNT(headers); i++)
    done = MHD_add_response_header(response, headers[i][0], headers[i][1]);
  if (done) done = MHD_queue_response(connection, status, response);
  MHD_destroy_response(response);
  return done;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why) {
  return send_text(connection, status, "text/plain; charset=utf-8", why, strlen(why));
}

static const char *argument(void *connection, const char *key) {
  return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, key);
}

static const char *header(struct MHD_Connection *connection, const char *key) {
  return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, key);
}

static enum MHD_Result report(struct MHD_Connection *connection, earl_error *error) {
  earl_error_code code = earl_error_get_code(error);
  enum MHD_Result done =
      code == EARL_ERR_CANCELLED
          ? refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                   earl_label_format("that takes more than %d seconds", WORK_SECONDS).text)
          : refuse(connection,
                   code == EARL_ERR_ARGUMENT ? MHD_HTTP_BAD_REQUEST
                                             : MHD_HTTP_INTERNAL_SERVER_ERROR,
                   earl_error_message(error));
  earl_error_destroy(error);
  return done;
}

static enum MHD_Result ask(const earl_server *server, struct MHD_Connection *connection,
                           const char *name) {
  const union MHD_ConnectionInfo *info =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
  request asked = {server, info->connect_fd, .deadline = now() + WORK_SECONDS};
  EARL_CLEANUP(earl_vec_free) earl_chars text = {0};
  current = &asked;
  earl_error *error =
      earl_viewer_answer(server->viewer, &(earl_question){name, argument, connection}, &text);
  current = NULL;
  if (error) return report(connection, error);
  return send_text(connection, MHD_HTTP_OK, "application/json", text.at, text.count);
}

/* libmicrohttpd calls it once the headers are in, and closes the connection after a response that
 * is given then. So a refused request has no body read, and a sound one waits for the second call.
 */
static enum MHD_Result handle(void *data, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, void **state) {
  (void)version, (void)body, (void)body_size;
  const earl_server *server = data;
  if (!is_loopback(header(connection, "Host")))
    return refuse(connection, MHD_HTTP_FORBIDDEN, "earl view answers only as localhost");
  if (!is_token(server, argument(connection, "token")))
    return refuse(connection, MHD_HTTP_FORBIDDEN,
                  "the address lacks the token that this earl view printed");
  if (strcmp(method, "GET") != 0)
    return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "only GET is answered");
  if (header(connection, "Content-Length") || header(connection, "Transfer-Encoding"))
    return refuse(connection, MHD_HTTP_BAD_REQUEST, "a request takes no body");
  if (!*state) {
    *state = connection;
    return MHD_YES;
  }
  const earl_chars *page = earl_viewer_page(server->viewer);
  if (!strcmp(path, "/"))
    return send_text(connection, MHD_HTTP_OK, "text/html; charset=utf-8", page->at, page->count);
  if (*path == '/' && earl_viewer_knows(path + 1)) return ask(server, connection, path + 1);
  return refuse(connection, MHD_HTTP_NOT_FOUND, "there is no such page");
}

/* Starting and stopping */

static earl_error *set_up(earl_server *server, uint16_t port) {
  struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  server->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (server->socket < 0 ||
      setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int)) ||
      bind(server->socket, (struct sockaddr *)&address, size) ||
      listen(server->socket, SOMAXCONN) ||
      getsockname(server->socket, (struct sockaddr *)&address, &size))
    return earl_error_errno("cannot listen on port %u", port);
  server->port = ntohs(address.sin_port);
  unsigned char random[TOKEN_BYTES];
  if (getentropy(random, sizeof random)) return earl_error_errno("cannot make a token");
  for (size_t i = 0; i < sizeof random; i++) snprintf(server->token + 2 * i, 3, "%02x", random[i]);
  return NULL;
}

earl_error *earl_server_create(uint16_t port, earl_server **ret) {
  earl_server *server = calloc(1, sizeof *server);
  if (!server) return &earl_error_nomem;
  earl_error *error = set_up(server, port);
  if (error) earl_server_destroy(server);
  else *ret = server;
  return error;
}

earl_error *earl_server_start(earl_server *server, earl_viewer *viewer) {
  server->viewer = viewer;
  server->daemon = MHD_start_daemon(
      MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
      handle, server, MHD_OPTION_LISTEN_SOCKET, server->socket, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
      (size_t)REQUEST_BYTES, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
      MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
  return server->daemon ? NULL : earl_error_errno("cannot start the server");
}

earl_label earl_server_url(const earl_server *server) {
  return earl_label_format("http://127.0.0.1:%u/?token=%s", server->port, server->token);
}

void earl_server_destroy(earl_server *server) {
  if (!server) return;
  server->is_stopping = true;
  if (server->daemon) MHD_stop_daemon(server->daemon);
  else if (server->socket >= 0) close(server->socket);
  free(server);
}
