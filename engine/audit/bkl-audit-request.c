#include "engine/audit/bkl-audit-request.h"

BklAuditRequest *
bkl_audit_request_new (const BklQuestion *question, const char *folder, const char *out)
{
  BklAuditRequest *request = g_new0 (BklAuditRequest, 1);

  request->question = bkl_question_new (question->model, NULL);
  bkl_settings_clear (&request->question->settings);
  bkl_settings_copy (&question->settings, &request->question->settings);
  g_free (request->question->preset);
  request->question->preset = g_strdup (question->preset);
  for (guint i = 0; i < question->rules->len; i++)
    g_ptr_array_add (request->question->rules, g_strdup (question->rules->pdata[i]));
  request->question->ignore_bias = question->ignore_bias;
  request->question->every_layer = FALSE;
  request->folder = g_strdup (folder);
  request->out = g_strdup (out);
  request->shard = request->n_shards = 1;
  return request;
}

void
bkl_audit_request_free (BklAuditRequest *request)
{
  bkl_question_free (request->question);
  g_free (request->layer);
  g_free (request->folder);
  g_free (request->out);
  g_free (request->classes);
  g_free (request->masks);
  g_free (request);
}
