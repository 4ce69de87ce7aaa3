<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/backlit/Backlit">
    <file>backlit.css</file>
    <file alias="bkl-audit-browser.ui">dataset/bkl-audit-browser.ui</file>
    <file alias="bkl-audit-form.ui">dataset/bkl-audit-form.ui</file>
    <file alias="bkl-dataset-page.ui">dataset/bkl-dataset-page.ui</file>
    <file alias="bkl-group-bar.ui">dataset/bkl-group-bar.ui</file>
    <file alias="bkl-mending-window.ui">dataset/bkl-mending-window.ui</file>
    <file alias="bkl-heatmap-pane.ui">explain/bkl-heatmap-pane.ui</file>
    <file alias="bkl-score-pane.ui">explain/bkl-score-pane.ui</file>
    <file alias="bkl-stage-strip.ui">explain/bkl-stage-strip.ui</file>
    <file alias="bkl-tune-pane.ui">explain/bkl-tune-pane.ui</file>
    <file alias="bkl-figure-bar.ui">figure/bkl-figure-bar.ui</file>
    <file alias="bkl-figure-pane.ui">figure/bkl-figure-pane.ui</file>
    <file alias="bkl-row-list.ui">figure/bkl-row-list.ui</file>
    <file alias="bkl-pin-button.ui">figure/bkl-pin-button.ui</file>
    <file alias="bkl-channel-pane.ui">graph/bkl-channel-pane.ui</file>
    <file alias="bkl-depth-pane.ui">graph/bkl-depth-pane.ui</file>
    <file alias="bkl-graph-pane.ui">graph/bkl-graph-pane.ui</file>
    <file alias="bkl-graph-view.ui">graph/bkl-graph-view.ui</file>
    <file alias="bkl-layer-pane.ui">graph/bkl-layer-pane.ui</file>
    <file alias="bkl-value-plots.ui">graph/bkl-value-plots.ui</file>
    <file alias="bkl-what-if-pane.ui">graph/bkl-what-if-pane.ui</file>
    <file alias="bkl-class-pane.ui">panes/bkl-class-pane.ui</file>
    <file alias="bkl-class-row.ui">panes/bkl-class-row.ui</file>
    <file alias="bkl-input-pane.ui">panes/bkl-input-pane.ui</file>
    <file alias="bkl-like-pane.ui">panes/bkl-like-pane.ui</file>
    <file alias="bkl-look-editor.ui">panes/bkl-look-editor.ui</file>
    <file alias="bkl-method-pane.ui">panes/bkl-method-pane.ui</file>
    <file alias="bkl-object-pane.ui">panes/bkl-object-pane.ui</file>
    <file alias="bkl-picture-pane.ui">panes/bkl-picture-pane.ui</file>
    <file alias="bkl-query-pane.ui">panes/bkl-query-pane.ui</file>
    <file alias="bkl-rule-editor.ui">panes/bkl-rule-editor.ui</file>
    <file alias="bkl-rules-pane.ui">panes/bkl-rules-pane.ui</file>
    <file alias="bkl-settings-editor.ui">panes/bkl-settings-editor.ui</file>
    <file alias="bkl-banner.ui">widgets/bkl-banner.ui</file>
    <file alias="bkl-chooser.ui">widgets/bkl-chooser.ui</file>
    <file alias="bkl-heatmap-view.ui">widgets/bkl-heatmap-view.ui</file>
    <file alias="bkl-log-slider.ui">widgets/bkl-log-slider.ui</file>
    <file alias="bkl-help.ui">window/bkl-help.ui</file>
    <file alias="bkl-preferences.ui">window/bkl-preferences.ui</file>
    <file alias="bkl-shortcuts.ui">window/bkl-shortcuts.ui</file>
    <file alias="bkl-window.ui">window/bkl-window.ui</file>
    <file>icons/scalable/apps/org.backlit.Backlit.svg</file>
  </gresource>
</gresources>
