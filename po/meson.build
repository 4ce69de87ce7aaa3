# po/update takes the place of Meson's backlit-pot and backlit-update-po, which need a list of all sources.
extract_strings = find_program('extract')
translations = i18n.gettext('backlit')[0]
