# The cursor is compiled in again, since base_dep would bring GLib and libsodium into the module.
wire_sources = files('wire.c', '../common/base/cursor.c')
wire_include = include_directories('.', '../common')
wire_dep = declare_dependency(
  link_with: static_library('btp-wire', wire_sources, include_directories: wire_include, pic: true),
  include_directories: wire_include)

subdir('module')
subdir('stacks')
subdir('verifyd')
