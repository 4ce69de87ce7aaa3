#include "ui/dataset/bkl-audit-work.h"

#include <glib/gi18n.h>

#include "engine/audit/bkl-audit-open.h"
#include "engine/base/bkl-draft.h"
#include "engine/mend/bkl-mend.h"
#include "ui/draw/bkl-audit-report.h"
#include "ui/draw/bkl-export.h"
#include "ui/print/bkl-mending-sheet.h"

#define PROGRESS_MICROSECONDS (G_USEC_PER_SEC / 5)

/* Carries progress from the engine's thread to the main one. */
typedef struct
{
  GCancellable *cancellable; /* the work's own */
  BklAuditShowProgress progress;
  gpointer data;
  gint64 told_at;
} Messenger;

typedef struct
{
  Messenger from;
  double fraction;
  char *text;
} News;

static gboolean
deliver (gpointer data)
{
  News *news = data;

  if (!g_cancellable_is_cancelled (news->from.cancellable))
    news->from.progress (news->from.data, news->fraction, news->text);
  g_object_unref (news->from.cancellable);
  g_free (news->text);
  g_free (news);
  return G_SOURCE_REMOVE;
}

static void
tell (Messenger *messenger, double fraction, const char *text)
{
  if (g_get_monotonic_time () - messenger->told_at < PROGRESS_MICROSECONDS)
    return;
  messenger->told_at = g_get_monotonic_time ();
  g_object_ref (messenger->cancellable);
  g_idle_add_full (G_PRIORITY_DEFAULT, deliver,
                   g_memdup2 (&(News){ *messenger, fraction, g_strdup (text) }, sizeof (News)), NULL);
}

typedef struct
{
  BklAuditRequest *request;
  Messenger messenger;
} Run;

static void
free_run (gpointer run)
{
  bkl_audit_request_free (((Run *) run)->request);
  g_free (run);
}

static void
tell_of_audit (const BklAuditOutcome *so_far, gpointer messenger)
{
  g_autofree char *text = bkl_audit_outcome_describe (so_far);

  tell (messenger, bkl_audit_outcome_get_fraction (so_far), text);
}

static gpointer
run_on_engine (BklExplainer *explainer, gpointer data, GCancellable *cancellable, GError **error)
{
  Run *run = data;

  run->messenger.cancellable = cancellable;
  return bkl_audit_run (run->request, explainer, tell_of_audit, &run->messenger, cancellable, error);
}

BklWork
bkl_audit_work_run (BklAuditRequest *request, BklAuditShowProgress progress, gpointer data)
{
  return (BklWork){ run_on_engine, g_memdup2 (&(Run){ request, { NULL, progress, data, 0 } }, sizeof (Run)), free_run,
                    (GDestroyNotify) bkl_audit_outcome_free };
}

static gpointer
open_audit (gpointer folder, GCancellable *cancellable, GError **error)
{
  return bkl_audit_open ((const char *[]){ folder, NULL }, cancellable, error);
}

BklChore
bkl_audit_work_open (const char *folder)
{
  return (BklChore){ open_audit, g_strdup (folder), g_free, (GDestroyNotify) bkl_audit_unref };
}

static gpointer
write_report (gpointer audit, GCancellable *cancellable, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (((const BklAuditStore *) ((BklAudit *) audit)->stores->pdata[0])->path);

  return bkl_audit_write_report (audit, folder, cancellable, error) ? g_build_filename (folder, "report.html", NULL)
                                                                    : NULL;
}

BklChore
bkl_audit_work_report (BklAudit *audit)
{
  return (BklChore){ write_report, bkl_audit_ref (audit), (GDestroyNotify) bkl_audit_unref, g_free };
}

typedef struct
{
  BklAudit *audit;
  const BklAuditEntry *entry; /* one of these two is set */
  const BklAuditGroup *group;
  BklModel *open;
} Asking;

static void
free_asking (gpointer data)
{
  g_autofree Asking *asking = data;

  bkl_audit_unref (asking->audit);
  g_clear_pointer (&asking->open, bkl_model_unref);
}

static gpointer
make_question (gpointer data, GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
  const Asking *asking = data;
  const BklAuditPicture *picture = asking->entry->picture;
  const BklAim aim = bkl_audit_entry_get_aim (asking->entry);

  return bkl_audit_header_ask (picture->store->header, picture->file.name, &aim, asking->open, error);
}

static Asking *
asking_new (BklAudit *audit, const BklAuditEntry *entry, const BklAuditGroup *group, BklModel *open)
{
  return g_memdup2 (&(Asking){ bkl_audit_ref (audit), entry, group, open != NULL ? bkl_model_ref (open) : NULL },
                    sizeof (Asking));
}

BklChore
bkl_audit_work_ask (BklAudit *audit, const BklAuditEntry *entry, BklModel *open)
{
  return (BklChore){ make_question, asking_new (audit, entry, NULL, open), free_asking,
                     (GDestroyNotify) bkl_question_free };
}

void
bkl_mend_case_free (BklMendCase *one)
{
  bkl_audit_unref (one->audit);
  bkl_question_free (one->question);
  g_free (one);
}

static gpointer
check_mend (gpointer data, GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
  const Asking *asking = data;
  g_autoptr (BklQuestion) question = bkl_mend_restore (asking->audit, asking->open, error);

  if (question == NULL
      || !bkl_mend_check (&(BklMendRequest){ asking->audit, asking->group, question, NULL, NULL }, error))
    return NULL;
  return g_memdup2 (&(BklMendCase){ bkl_audit_ref (asking->audit), asking->group, g_steal_pointer (&question) },
                    sizeof (BklMendCase));
}

BklChore
bkl_audit_work_check_mend (BklAudit *audit, const BklAuditGroup *group, BklModel *open)
{
  return (BklChore){ check_mend, asking_new (audit, NULL, group, open), free_asking,
                     (GDestroyNotify) bkl_mend_case_free };
}

typedef struct
{
  BklMendCase *one;
  char *path;
  Messenger messenger;
} Mend;

static void
free_mend (gpointer data)
{
  g_autofree Mend *mend = data;

  bkl_mend_case_free (mend->one);
  g_free (mend->path);
}

static void
tell_of_mending (double fraction, gpointer messenger)
{
  tell (messenger, fraction, _ ("Mending"));
}

/* The user has agreed to replace the model's file, but was not asked about the report's. */
static gpointer
mend_on_engine (BklExplainer *explainer, gpointer data, GCancellable *cancellable, GError **error)
{
  Mend *mend = data;
  const BklMendRequest request = { mend->one->audit, mend->one->group, mend->one->question, NULL, mend->path };
  g_autofree char *sheet = bkl_mending_name_sheet (mend->path);
  g_autoptr (BklMending) mending = NULL;

  mend->messenger.cancellable = cancellable;
  if (bkl_export_is_foreign (sheet))
    bkl_file_fail_writing (sheet, _ ("A file of that name is there, which Backlit did not write"), error);
  else
    mending =
        bkl_mend (&request, explainer, &(BklProgress){ cancellable, tell_of_mending, &mend->messenger, 0, 0 }, error);
  return mending != NULL && bkl_mending_write_sheet (mending, sheet, error) ? g_steal_pointer (&mending) : NULL;
}

BklWork
bkl_audit_work_mend (BklMendCase *one, const char *path, BklAuditShowProgress progress, gpointer data)
{
  return (BklWork){ mend_on_engine,
                    g_memdup2 (&(Mend){ one, g_strdup (path), { NULL, progress, data, 0 } }, sizeof (Mend)), free_mend,
                    (GDestroyNotify) bkl_mending_free };
}
