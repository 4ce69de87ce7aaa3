#include "ui/draw/bkl-scene.h"

#include <math.h>

/* A folded block's title line unfolds it. */
#define HANDLE_TOP (BKL_CARD_WIDTH - 8)
#define HANDLE_HEIGHT 22.0

static guint
get_card (const BklScene *scene, guint layer)
{
  return scene->card_of_part[scene->outline->card_of_layer[layer]];
}

/* Gives cards to the notes that follow the card `last` and its part, and returns the last of them. */
static guint
list_notes (BklScene *scene, guint last, gboolean are_edits)
{
  guint part = scene->card_parts[last];

  for (guint i = 0; i < scene->notes->len; i++)
    {
      const BklNote *note = &g_array_index (scene->notes, BklNote, i);

      if (note->is_edit == are_edits
          && (!are_edits || bkl_outline_holds (scene->outline, part, scene->outline->card_of_layer[note->layer])))
        {
          scene->card_notes[++last] = note;
          scene->card_parts[last] = part;
        }
    }
  return last;
}

/* Returns the number of nodes. */
static guint
list_nodes (BklScene *scene, BklGraphNode *nodes)
{
  const BklPart *parts = scene->outline->parts;
  guint n_nodes = 0, n_frames = 0;

  for (guint part = 0; part < scene->outline->n_parts;)
    {
      guint end = parts[part].end, last;

      if (bkl_folding_is_unfolded (scene->folding, part))
        {
          scene->frame_parts[n_frames++] = part;
          scene->card_of_part[part++] = n_nodes;
          nodes[n_nodes].opens++;
          continue;
        }
      scene->card_parts[n_nodes] = part;
      last = scene->exits[n_nodes] = list_notes (scene, n_nodes, TRUE);
      for (guint outer = parts[part].parent; outer != BKL_NO_PART && parts[outer].end == end;
           outer = parts[outer].parent)
        nodes[last].closes++;
      while (part < end)
        scene->card_of_part[part++] = n_nodes;
      n_nodes = last + 1;
    }
  return list_notes (scene, n_nodes - 1, FALSE) + 1;
}

/* An edit reads the card before it. A query's node reads its operands, or else the logits. */
static void
connect_notes (const BklScene *scene, BklGraphNode *nodes, guint n_nodes, guint *inputs)
{
  for (guint to = 0; to < n_nodes; to++)
    {
      const BklNote *note = scene->card_notes[to];
      guint n = 0;

      if (note == NULL)
        continue;
      for (guint from = to; !note->is_edit && scene->card_notes[--from] != NULL;)
        if (scene->card_notes[from]->reader == note - (const BklNote *) scene->notes->data)
          inputs[n++] = from;
      if (n == 0)
        inputs[n++] = note->is_edit ? to - 1 : scene->exits[get_card (scene, note->layer)];
      nodes[to].inputs = inputs;
      nodes[to].n_inputs = n;
      inputs += n;
    }
}

/* Returns the array that the nodes' inputs point into. */
static guint *
connect_nodes (const BklScene *scene, BklGraphNode *nodes, guint n_nodes)
{
  const BklOutline *outline = scene->outline;
  const BklModel *model = outline->model;
  g_autofree guint *last_reader = g_new0 (guint, n_nodes);
  guint *inputs, n_inputs = 0;

  for (guint i = 0; i < model->n_layers; i++)
    n_inputs += model->layers[i].n_inputs;
  inputs = g_new (guint, n_inputs + 1 + 2 * scene->notes->len);

  /* Only a card's first layer reads anything outside it. */
  n_inputs = 0;
  for (guint part = 0; part < outline->n_parts; part++)
    {
      const BklLayer *layer = &model->layers[outline->parts[part].layer];
      guint to = scene->card_of_part[part];

      for (guint k = 0; !outline->parts[part].is_block && k < layer->n_inputs; k++)
        {
          guint from = get_card (scene, layer->inputs[k]);

          if (from == to || last_reader[from] == to)
            continue;
          if (nodes[to].n_inputs++ == 0)
            nodes[to].inputs = &inputs[n_inputs];
          last_reader[from] = to;
          inputs[n_inputs++] = scene->exits[from];
        }
    }
  connect_notes (scene, nodes, n_nodes, inputs + n_inputs);
  return inputs;
}

BklScene *
bkl_scene_new (BklOutline *outline, GBytes *folding, GArray *notes)
{
  guint most = outline->n_parts + notes->len;
  BklScene *scene = g_new (BklScene, 1);
  g_autofree BklGraphNode *nodes = g_new0 (BklGraphNode, most);
  g_autofree guint *inputs = NULL;
  guint n_nodes;

  *scene = (BklScene){ .outline = bkl_outline_ref (outline),
                       .folding = g_bytes_ref (folding),
                       .notes = notes,
                       .card_notes = g_new0 (const BklNote *, most),
                       .exits = g_new0 (guint, most),
                       .card_parts = g_new0 (guint, most),
                       .frame_parts = g_new0 (guint, outline->n_parts),
                       .card_of_part = g_new0 (guint, outline->n_parts) };
  n_nodes = list_nodes (scene, nodes);
  inputs = connect_nodes (scene, nodes, n_nodes);
  scene->layout = bkl_graph_layout_new (nodes, n_nodes);
  return scene;
}

void
bkl_scene_free (BklScene *scene)
{
  bkl_graph_layout_free (scene->layout);
  bkl_outline_unref (scene->outline);
  g_bytes_unref (scene->folding);
  g_array_unref (scene->notes);
  g_free (scene->card_notes);
  g_free (scene->exits);
  g_free (scene->card_parts);
  g_free (scene->frame_parts);
  g_free (scene->card_of_part);
  g_free (scene);
}

BklRect
bkl_scene_get_area (const BklScene *scene, guint part)
{
  for (guint i = 0; i < scene->layout->n_frames; i++)
    if (scene->frame_parts[i] == part)
      return scene->layout->frames[i].area;
  return scene->layout->cards[scene->card_of_part[part]].area;
}

guint
bkl_scene_pick (const BklScene *scene, double x, double y, gboolean *on_handle)
{
  int card = bkl_graph_layout_pick (scene->layout, x, y);
  int frame = bkl_graph_layout_pick_header (scene->layout, x, y);
  double down = card != BKL_NO_CARD ? y - scene->layout->cards[card].area.y - HANDLE_TOP : 0;

  *on_handle = frame >= 0;
  if (card == BKL_NO_CARD)
    return frame >= 0 ? scene->frame_parts[frame] : BKL_NO_PART;
  *on_handle = scene->card_notes[card] == NULL && scene->outline->parts[scene->card_parts[card]].is_block && down >= 0
               && down <= HANDLE_HEIGHT;
  return scene->card_parts[card];
}

guint
bkl_scene_step (const BklScene *scene, guint card, BklTowards towards)
{
  guint before;

  do
    card = bkl_graph_layout_step (scene->layout, before = card, towards);
  while (scene->card_notes[card] != NULL && card != before);
  return card;
}

static void
add_shares (const BklScene *scene, guint layer, const BklEntry *entry, BklEdgeFlow *flows)
{
  const BklGraphCard *card = &scene->layout->cards[get_card (scene, layer)];

  for (const BklShare *share = entry->shares; share < entry->shares + entry->n_shares; share++)
    for (guint e = card->first_edge; e < card->first_edge + card->n_edges; e++)
      if (scene->layout->edges[e].from == scene->exits[get_card (scene, share->to)])
        {
          flows[e].net += share->positive + share->negative;
          flows[e].size += share->positive - share->negative;
        }
}

/* Relevance passes an edit unchanged. A query's node passes on its share of what starts at the logits. */
static void
add_notes (const BklScene *scene, const BklEntry *logits, BklEdgeFlow *flows)
{
  const BklGraphLayout *layout = scene->layout;

  for (guint e = layout->n_edges; e-- > 0;)
    {
      const BklNote *from = scene->card_notes[layout->edges[e].from], *to = scene->card_notes[layout->edges[e].to];
      const BklNote *operand = from != NULL && !from->is_edit ? from : to;

      if (to != NULL && !to->is_edit)
        flows[e] = (BklEdgeFlow){ .net = operand->share,
                                  .size = fabs (operand->share) * (logits->positive - logits->negative) };
      if (from != NULL && from->is_edit)
        {
          flows[layout->cards[layout->edges[e].from].first_edge].net += flows[e].net;
          flows[layout->cards[layout->edges[e].from].first_edge].size += flows[e].size;
        }
    }
}

static void
share_out (const BklGraphCard *card, BklEdgeFlow *flows)
{
  double total = 0;

  for (guint e = card->first_edge; e < card->first_edge + card->n_edges; e++)
    total += flows[e].size;
  for (guint e = card->first_edge; e < card->first_edge + card->n_edges; e++)
    flows[e].share = card->n_edges > 1 && total > 0 && isfinite (total) ? flows[e].size / total : -1;
}

BklEdgeFlow *
bkl_scene_measure_flows (const BklScene *scene, const BklEntry *entries)
{
  const BklGraphLayout *layout = scene->layout;
  g_autofree BklEdgeFlow *flows = g_new0 (BklEdgeFlow, layout->n_edges + 1);
  double largest = 0;

  for (guint i = 0; entries != NULL && i < scene->outline->model->n_layers; i++)
    add_shares (scene, i, &entries[i], flows);
  if (entries != NULL && entries[scene->outline->model->n_layers - 1].n_shares > 0)
    add_notes (scene, &entries[scene->outline->model->n_layers - 1], flows);
  for (guint i = 0; i < layout->n_cards; i++)
    share_out (&layout->cards[i], flows);
  for (guint e = layout->n_edges; e-- > 0;)
    {
      flows[e].lane_size += flows[e].size;
      if (layout->edges[e].before >= 0)
        flows[layout->edges[e].before].lane_size += flows[e].lane_size;
      if (isfinite (flows[e].lane_size))
        largest = MAX (largest, flows[e].lane_size);
    }
  for (guint e = 0; largest > 0 && e < layout->n_edges; e++)
    {
      flows[e].size /= largest;
      flows[e].lane_size /= largest;
    }
  return largest > 0 ? g_steal_pointer (&flows) : NULL;
}
