#include "engine/base/bkl-memory.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "engine/base/bkl-error.h"

#define CACHE_LINE 64
#define HUGE_PAGE ((gsize) 2 << 20)

/* The number after `key` in a file of the kernel's, or −1. */
static gint64
read_number (const char *folder, const char *name, const char *key)
{
  g_autofree char *path = g_build_filename (folder, name, NULL), *text = NULL;
  const char *found = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, key) : NULL;
  char *end;
  gint64 number;

  if (found == NULL)
    return -1;
  number = g_ascii_strtoll (found + strlen (key), &end, 10);
  return end > found + strlen (key) ? number : -1;
}

/* The least room in a control group and in those above it. Cached files give way, so they count as room. */
static gint64
find_room_in_group (const char *group, gboolean is_unified)
{
  const char *root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
  g_autofree char *folder = g_strconcat (root, group, NULL);
  gint64 room = G_MAXINT64;

  for (; strlen (folder) >= strlen (root); *strrchr (folder, '/') = '\0')
    {
      gint64 limit = read_number (folder, is_unified ? "memory.max" : "memory.limit_in_bytes", "");

      if (limit >= 0)
        room = MIN (room, limit - MAX (read_number (folder, "memory.stat", is_unified ? "anon " : "total_rss "), 0));
    }
  return room;
}

gint64
bkl_memory_get_available (void)
{
  gint64 free_kib = read_number ("/proc", "meminfo", "MemAvailable:");
  gint64 room = free_kib >= 0 ? free_kib * 1024 : G_MAXINT64;
  g_autofree char *groups = NULL;
  g_auto (GStrv) lines =
      g_strsplit (g_file_get_contents ("/proc/self/cgroup", &groups, NULL, NULL) ? groups : "", "\n", -1);
  struct rlimit limit;

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) fields = g_strsplit (lines[i], ":", 3);

      if (g_strv_length (fields) == 3 && (fields[1][0] == '\0' || g_str_equal (fields[1], "memory")))
        {
          gint64 in_group = find_room_in_group (fields[2], fields[1][0] == '\0');

          room = MIN (room, in_group);
        }
    }
  if (getrlimit (RLIMIT_AS, &limit) == 0 && limit.rlim_cur < G_MAXINT64)
    room = MIN (room, (gint64) limit.rlim_cur - read_number ("/proc/self", "status", "VmSize:") * 1024);
  return MAX (room, 0);
}

gboolean
bkl_memory_check_weights (gint64 bytes, GError **error)
{
  gint64 available = bkl_memory_get_available ();
  g_autofree char *needed = g_format_size (bytes), *present = g_format_size (available);

  return bytes <= available
         || BKL_FAIL (error, MODEL,
                      _ ("Its weights need %s of memory, and the computer has %s free. Close other programs."), needed,
                      present);
}

void *
bkl_memory_allocate (gsize size)
{
  void *data;

  if (posix_memalign (&data, size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, size) != 0)
    return NULL;

  /* Huge pages save most page faults of the first pass and most TLB misses of the later ones. It is only a hint. */
  if (size >= HUGE_PAGE)
    madvise (data, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return data;
}

void
bkl_memory_forgo_huge_pages (void)
{
  prctl (PR_SET_THP_DISABLE, 1, 0, 0, 0);
}
