#include "engine/audit/bkl-audit-request.h"

#include "engine/audit/bkl-audit-store.h"

BklAuditRequest *
bkl_audit_request_new (const BklQuestion *question, const char *folder, const char *out)
{
  BklAuditRequest *request = g_new0 (BklAuditRequest, 1);
  g_autoptr (BklModel) model = bkl_audit_follow_settings (question->model, out);

  request->question = bkl_question_new (model, NULL);
  bkl_question_set_preset (request->question, question->preset);
  bkl_clauses_extend (request->question->rules, question->rules);
  request->question->ignore_bias = question->ignore_bias;
  request->folder = g_strdup (folder);
  request->out = g_strdup (out);
  request->shard = request->n_shards = 1;
  return request;
}

void
bkl_audit_request_follow_store (BklAuditRequest *request)
{
  g_autoptr (BklAuditStore) store = bkl_audit_store_open_first (request->out);
  const char *preset =
      store != NULL ? bkl_json_get_string (json_object_get_member (store->header->session->question, "preset")) : NULL;

  if (preset != NULL)
    bkl_question_set_preset (request->question, preset);
}

BklModel *
bkl_audit_follow_settings (BklModel *model, const char *out)
{
  g_autoptr (BklAuditStore) store = bkl_audit_store_open_first (out);
  const BklSession *session = store != NULL ? store->header->session : NULL;
  g_auto (BklSettings) settings = { 0 };
  BklModel *varied;

  if (session == NULL || g_strcmp0 (bkl_session_get_file (session, BKL_ROLE_MODEL, 0)->checksum, model->checksum) != 0)
    return bkl_model_ref (model);
  bkl_settings_copy (&model->settings, &settings);
  for (BklSetting setting = 0; setting < BKL_SETTING_LOGITS; setting++)
    if (!bkl_settings_is_own (&settings, setting))
      {
        g_autofree char *stored = bkl_settings_to_string (&session->settings, setting);

        settings.sources[setting] = BKL_SOURCE_NONE;
        if (session->settings.sources[setting] != BKL_SOURCE_NONE)
          bkl_settings_offer (&settings, session->settings.sources[setting], bkl_setting_get_name (setting), stored,
                              NULL);
      }
  varied = bkl_model_vary (model, &settings, NULL);
  return varied != NULL ? varied : bkl_model_ref (model);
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
