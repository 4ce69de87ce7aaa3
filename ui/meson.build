subdir('draw')
