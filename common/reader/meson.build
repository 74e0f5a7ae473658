reader_dep = declare_dependency(
  link_with: static_library('btp-reader-client',
    'child.c', 'lease.c', 'reader.c', 'report.c', 'report_writer.c', 'wording.c',
    dependencies: base_dep),
  dependencies: base_dep)

libfprint = dependency('libfprint-2', version: '>= 1.94.5', include_type: 'system')

btp_reader = executable('btp-reader',
  'helper/capture.c', 'helper/discover.c', 'helper/main.c',
  dependencies: [reader_dep, libfprint, dependency('gusb', include_type: 'system')],
  install: true, install_dir: get_option('sbindir'))

# Programs look for the helper beside themselves. In the build tree, each puts a link there with
# custom_target(NAME, kwargs: reader_beside).
reader_beside = {
  'input': btp_reader,
  'output': 'btp-reader',
  'command': ['ln', '-sfr', '@INPUT@', '@OUTPUT@'],
  'build_by_default': true,
}
