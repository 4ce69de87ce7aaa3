# `ninja -C build pot` writes build/po/backlit.pot. Meson's own backlit-pot is not used: it needs a list of all sources.
extract_strings = find_program('extract')
run_target('pot', command: [extract_strings, meson.current_build_dir() / 'backlit.pot'])

translations = i18n.gettext('backlit')[0]
