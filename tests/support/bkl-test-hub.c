#include "tests/support/bkl-test-hub.h"

#include <libsoup/soup.h>

#include "tests/support/bkl-test-leaks.h"

typedef struct
{
  BklTestHub hub;
  GMainContext *context;
  SoupServer *servers[2];
  GThread *thread;
  int is_over;
} Servers;

static GBytes *
read_fixture (BklTestHub *hub, const char *model, const char *file)
{
  static const char other[] = "{\"model_type\": \"beit\"}";
  g_autofree char *path = g_build_filename (g_getenv ("G_TEST_SRCDIR"), "fixtures", "hub", model, file, NULL);
  BklTestFault fault = g_atomic_int_get (&hub->fault);
  char *contents;
  gsize size;

  if (fault == BKL_FAULT_OTHER_ARCHITECTURE && g_str_equal (file, "config.json"))
    return g_bytes_new_static (other, strlen (other));
  if (fault == BKL_FAULT_NO_WEIGHTS && g_str_has_suffix (file, ".safetensors"))
    return NULL;
  return g_file_get_contents (path, &contents, &size, NULL) ? g_bytes_new_take (contents, size) : NULL;
}

static char *
make_tag (GBytes *bytes, gboolean is_large)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (is_large ? G_CHECKSUM_SHA256 : G_CHECKSUM_SHA1);
  g_autofree char *header = g_strdup_printf ("blob %zu", g_bytes_get_size (bytes));

  g_checksum_update (checksum, (const guchar *) header, is_large ? 0 : strlen (header) + 1);
  g_checksum_update (checksum, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return g_strdup_printf ("\"%s\"", g_checksum_get_string (checksum));
}

static void
set_header (SoupServerMessage *message, const char *name, const char *value)
{
  soup_message_headers_replace (soup_server_message_get_response_headers (message), name, value);
}

static void
refuse (SoupServerMessage *message, guint status, const char *code)
{
  soup_server_message_set_status (message, status, NULL);
  if (code != NULL)
    set_header (message, "X-Error-Code", code);
}

static void
send_file (SoupServerMessage *message, GBytes *bytes, gsize size, gboolean is_wrong)
{
  char *copy = g_memdup2 (g_bytes_get_data (bytes, NULL), size);

  copy[size - 1] ^= is_wrong;
  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);
  soup_server_message_set_response (message, "application/octet-stream", SOUP_MEMORY_TAKE, copy, size);
}

static void
send_third (SoupServerMessage *message, GBytes *bytes, gsize start)
{
  goffset size = (goffset) g_bytes_get_size (bytes);
  g_autoptr (GBytes) rest = g_bytes_new_from_bytes (bytes, start, size - start);

  send_file (message, rest, MIN (size - start, (gsize) size / 3 + 1), FALSE);
  if (start == 0)
    return;
  soup_server_message_set_status (message, SOUP_STATUS_PARTIAL_CONTENT, NULL);
  soup_message_headers_set_content_range (soup_server_message_get_response_headers (message), (goffset) start, size - 1,
                                          size);
}

static const char *
get_authorization (SoupServerMessage *message)
{
  return soup_message_headers_get_one (soup_server_message_get_request_headers (message), "Authorization");
}

/* /OWNER/MODEL/resolve/REVISION/FILE */
static void
resolve (BklTestHub *hub, SoupServerMessage *message, char **parts, GBytes *bytes)
{
  BklTestFault fault = g_atomic_int_get (&hub->fault);
  gboolean is_large = g_str_has_suffix (parts[5], ".safetensors");
  const char *latest = g_atomic_int_get (&hub->has_moved) ? BKL_TEST_LATER_COMMIT : BKL_TEST_COMMIT;
  const char *commit = g_str_equal (parts[4], "main") ? latest : parts[4];
  g_autofree char *tag = make_tag (bytes, is_large);
  g_autofree char *size = g_strdup_printf ("%zu", g_bytes_get_size (bytes));
  g_autofree char *location = is_large ? g_strjoin ("/", hub->storage_address, parts[2], parts[5], NULL)
                                       : g_strjoin ("/", "", "api", parts[2], "cached", commit, parts[5], NULL);

  set_header (message, "X-Repo-Commit", is_large && fault == BKL_FAULT_OTHER_COMMIT ? BKL_TEST_LATER_COMMIT : commit);
  if (fault != BKL_FAULT_NO_CHECKSUM)
    set_header (message, "X-Linked-ETag", tag);
  if (is_large)
    set_header (message, "X-Linked-Size", size);
  set_header (message, "Location", location);
  soup_server_message_set_status (message, is_large ? SOUP_STATUS_FOUND : SOUP_STATUS_TEMPORARY_REDIRECT, NULL);
  if (fault == BKL_FAULT_BRANCH_MOVES)
    g_atomic_int_set (&hub->has_moved, TRUE);
}

static void
serve_hub (SoupServer *server G_GNUC_UNUSED, SoupServerMessage *message, const char *path,
           GHashTable *query G_GNUC_UNUSED, gpointer data)
{
  BklTestHub *hub = data;
  BklTestFault fault = g_atomic_int_get (&hub->fault);
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  g_autoptr (GBytes) bytes = g_strv_length (parts) == 6 ? read_fixture (hub, parts[2], parts[5]) : NULL;
  g_autofree char *renamed = g_strconcat ("/test", strchr (path + 1, '/'), NULL);
  gboolean has_token = g_strcmp0 (get_authorization (message), "Bearer " BKL_TEST_TOKEN) == 0;

  g_assert_cmpuint (g_strv_length (parts), ==, 6);
  g_atomic_int_inc (&hub->n_requests);
  g_atomic_int_add (&hub->n_tokens, has_token);
  if (g_str_equal (parts[1], "nobody") || (fault == BKL_FAULT_PRIVATE && !has_token))
    refuse (message, SOUP_STATUS_UNAUTHORIZED, NULL);
  else if (fault == BKL_FAULT_GATED)
    refuse (message, SOUP_STATUS_FORBIDDEN, "GatedRepo");
  else if (fault == BKL_FAULT_BUSY || fault == BKL_FAULT_LIMITED
           || (fault == BKL_FAULT_LIMITED_ONCE && g_atomic_int_get (&hub->n_requests) == 1))
    {
      refuse (message, fault == BKL_FAULT_BUSY ? SOUP_STATUS_SERVICE_UNAVAILABLE : 429, NULL);
      set_header (message, fault == BKL_FAULT_LIMITED ? "RateLimit" : "Retry-After",
                  fault == BKL_FAULT_LIMITED ? "\"resolvers\";r=0;t=3600" : "0");
    }
  else if (g_str_equal (parts[1], "renamed") || fault == BKL_FAULT_CIRCLE)
    soup_server_message_set_redirect (message, SOUP_STATUS_TEMPORARY_REDIRECT, renamed);
  else if (!g_str_equal (parts[4], "main") && strlen (parts[4]) != strlen (BKL_TEST_COMMIT))
    refuse (message, SOUP_STATUS_NOT_FOUND, "RevisionNotFound");
  else if (bytes == NULL)
    refuse (message, SOUP_STATUS_NOT_FOUND, "EntryNotFound");
  else if (g_str_equal (parts[1], "api"))
    send_file (message, bytes, g_bytes_get_size (bytes), fault == BKL_FAULT_WRONG_CONFIG);
  else
    resolve (hub, message, parts, bytes);
}

/* /MODEL/FILE */
static void
serve_storage (SoupServer *server G_GNUC_UNUSED, SoupServerMessage *message, const char *path,
               GHashTable *query G_GNUC_UNUSED, gpointer data)
{
  BklTestHub *hub = data;
  BklTestFault fault = g_atomic_int_get (&hub->fault);
  g_auto (GStrv) parts = g_strsplit (path, "/", 3);
  g_autoptr (GBytes) bytes = read_fixture (hub, parts[1], parts[2]);
  SoupMessageHeaders *asked = soup_server_message_get_request_headers (message);
  const char *range = soup_message_headers_get_one (asked, "Range");
  gboolean is_half = fault == BKL_FAULT_STALLED_WEIGHTS
                     || (range == NULL && (fault == BKL_FAULT_CUT_ONCE || fault == BKL_FAULT_CUT_FOR_GOOD));
  gsize start = range != NULL ? g_ascii_strtoull (range + strlen ("bytes="), NULL, 10) : 0;

  g_assert_nonnull (bytes);
  g_atomic_int_inc (&hub->n_storage_requests);
  g_atomic_int_add (&hub->n_storage_tokens, get_authorization (message) != NULL);
  set_header (message, "ETag", "\"0000000000000000000000000000000000000000000000000000000000000000\"");
  g_atomic_int_add (&hub->n_ranges, range != NULL);
  soup_message_headers_remove (asked, "Range");
  if (fault == BKL_FAULT_CUT_WEIGHTS)
    send_third (message, bytes, start);
  else if (fault == BKL_FAULT_CUT_FOR_GOOD && start > 0)
    {
      refuse (message, SOUP_STATUS_BAD_GATEWAY, NULL);
      set_header (message, "Retry-After", "0");
    }
  else
    send_file (message, bytes, g_bytes_get_size (bytes) / (is_half ? 2 : 1), fault == BKL_FAULT_WRONG_WEIGHTS);
  if (fault == BKL_FAULT_STALLED_WEIGHTS)
    soup_message_headers_set_encoding (soup_server_message_get_response_headers (message), SOUP_ENCODING_CHUNKED);
}

/* As a proxy, the hub's server is asked for addresses that are not its own. It answers them all itself. */
static void
serve_hub_or_proxy (SoupServer *server, SoupServerMessage *message, const char *path, GHashTable *query, gpointer data)
{
  BklTestHub *hub = data;
  g_autofree char *address = g_uri_to_string (soup_server_message_get_uri (message));
  gboolean is_proxied = g_str_has_prefix (address, hub->storage_address);

  g_atomic_int_add (&hub->n_proxied, is_proxied);
  if (is_proxied && strstr (path, "/resolve/") == NULL && !g_str_has_prefix (path, "/api/"))
    serve_storage (server, message, path, query, data);
  else
    serve_hub (server, message, path, query, data);
}

static char *
listen_with (Servers *servers, guint index, SoupServerCallback serve)
{
  SoupServer *server = servers->servers[index] = soup_server_new (NULL, NULL);
  g_autoslist (GUri) uris = NULL;

  soup_server_add_handler (server, NULL, serve, &servers->hub, NULL);
  /* libsoup leaks the address that it listens on. */
  bkl_test_watch_leaks (FALSE);
  g_assert_true (soup_server_listen_local (server, 0, SOUP_SERVER_LISTEN_IPV4_ONLY, NULL));
  bkl_test_watch_leaks (TRUE);
  uris = soup_server_get_uris (server);
  return g_strdup_printf ("http://127.0.0.1:%d", g_uri_get_port (uris->data));
}

/* libsoup's server leaks each socket that it accepts. */
static gpointer
serve (gpointer data)
{
  Servers *servers = data;

  bkl_test_watch_leaks (FALSE);
  g_main_context_push_thread_default (servers->context);
  while (!g_atomic_int_get (&servers->is_over))
    g_main_context_iteration (servers->context, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (servers->servers); i++)
    {
      soup_server_disconnect (servers->servers[i]);
      g_object_unref (servers->servers[i]);
    }
  while (g_main_context_iteration (servers->context, FALSE))
    ;
  g_main_context_pop_thread_default (servers->context);
  bkl_test_watch_leaks (TRUE);
  return NULL;
}

static void
stop (gpointer data)
{
  Servers *servers = data;

  g_atomic_int_set (&servers->is_over, TRUE);
  g_main_context_wakeup (servers->context);
  g_thread_join (servers->thread);
  g_main_context_unref (servers->context);
  g_free (servers->hub.address);
  g_free (servers->hub.storage_address);
  g_free (servers);
}

BklTestHub *
bkl_test_hub_start (BklTestFault fault)
{
  Servers *servers = g_new0 (Servers, 1);

  servers->hub.fault = fault;
  servers->context = g_main_context_new ();
  g_main_context_push_thread_default (servers->context);
  servers->hub.address = listen_with (servers, 0, serve_hub_or_proxy);
  servers->hub.storage_address = listen_with (servers, 1, serve_storage);
  g_main_context_pop_thread_default (servers->context);
  g_setenv ("HF_ENDPOINT", servers->hub.address, TRUE);
  servers->thread = g_thread_new ("hub", serve, servers);
  g_test_queue_destroy (stop, servers);
  return &servers->hub;
}
