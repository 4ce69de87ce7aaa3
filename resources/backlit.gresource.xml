<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/backlit/Backlit">
    <file>backlit.css</file>
    <file>bkl-chooser.ui</file>
    <file>bkl-class-pane.ui</file>
    <file>bkl-class-row.ui</file>
    <file>bkl-depth-pane.ui</file>
    <file>bkl-graph-pane.ui</file>
    <file>bkl-graph-view.ui</file>
    <file>bkl-heatmap-pane.ui</file>
    <file>bkl-heatmap-view.ui</file>
    <file>bkl-input-pane.ui</file>
    <file>bkl-layer-pane.ui</file>
    <file>bkl-look-editor.ui</file>
    <file>bkl-notice.ui</file>
    <file>bkl-picture-pane.ui</file>
    <file>bkl-preferences.ui</file>
    <file>bkl-rule-editor.ui</file>
    <file>bkl-rules-pane.ui</file>
    <file>bkl-settings-editor.ui</file>
    <file>bkl-shortcuts.ui</file>
    <file>bkl-value-plots.ui</file>
    <file>bkl-window.ui</file>
    <file>icons/scalable/apps/org.backlit.Backlit.svg</file>
  </gresource>
</gresources>
