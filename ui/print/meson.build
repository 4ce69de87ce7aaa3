print_sources = files(
  'bkl-figure-export.c', 'bkl-figure-paint.c', 'bkl-figure-sheet.c', 'bkl-figure-wording.c', 'bkl-mending-sheet.c',
)

print_lib = static_library('backlit-print', print_sources, dependencies: draw_dep)
print_dep = declare_dependency(link_with: print_lib, dependencies: draw_dep)
