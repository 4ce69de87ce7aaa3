<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.backlit.Backlit" path="/org/backlit/Backlit/">
    <key name="device" type="s">
      <default>'auto'</default>
      <summary>The device that computes</summary>
    </key>
    <key name="threads" type="u">
      <range min="0" max="1024"/>
      <default>0</default>
      <summary>How many threads the CPU uses; 0 for all cores</summary>
    </key>
    <key name="style" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>The light or the dark style</summary>
    </key>
    <key name="width" type="i">
      <default>1440</default>
      <summary>The window’s width</summary>
    </key>
    <key name="height" type="i">
      <default>900</default>
      <summary>The window’s height</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximised</summary>
    </key>
    <key name="recent" type="aay">
      <default>[]</default>
      <summary>The models and sessions that were opened last</summary>
    </key>
  </schema>
</schemalist>
