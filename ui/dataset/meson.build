ui_sources += files(
  'bkl-audit-browser.c', 'bkl-audit-form.c', 'bkl-audit-tile.c', 'bkl-audit-work.c', 'bkl-confusion-view.c',
  'bkl-dataset-page.c', 'bkl-group-bar.c', 'bkl-mending-window.c',
)
