btp_enroll = executable('btp-enroll',
  'doctor.c', 'doctor_store.c', 'doctor_system.c', 'enrol.c', 'failure.c', 'list.c', 'main.c',
  'options.c', 'output.c', 'revoke.c', 'touch.c', 'verify.c',
  c_args: ['-DBTP_TEXT_DOMAIN="@0@"'.format(meson.project_name()),
           '-DBTP_LOCALE_DIRECTORY="@0@"'.format(get_option('prefix') / get_option('localedir'))],
  include_directories: wire_include,
  dependencies: [reader_dep, store_dep],
  install: true, install_dir: get_option('sbindir'))
enroll_reader = custom_target('reader-beside-enroll', kwargs: reader_beside)
enroll_tpm = custom_target('tpm-beside-enroll', kwargs: tpm_beside)

install_data('btp-enroll.bash', rename: 'btp-enroll',
  install_dir: get_option('datadir') / 'bash-completion/completions')

foreach moment : ['useradd-pre.d', 'userdel-post.d']
  install_data('account-hook', rename: 'btp', install_mode: 'rwxr-xr-x',
    install_dir: get_option('sysconfdir') / 'shadow-maint' / moment)
endforeach
