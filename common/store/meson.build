store_sources = files('account.c', 'area.c', 'config.c', 'directory.c', 'enrol.c', 'error.c',
  'finger.c', 'format.c', 'host_key.c', 'keygen.c', 'lock.c', 'login.c', 'record.c', 'revoke.c',
  'roster.c', 'shelf.c', 'store.c', 'sweep.c', 'tally.c', 'tpm.c')

store_dep = declare_dependency(
  link_with: static_library('btp-store', store_sources, dependencies: protect_dep),
  dependencies: protect_dep)

tss = []
foreach name : ['esys', 'mu', 'rc', 'tctildr']
  tss += dependency('tss2-' + name, include_type: 'system')
endforeach
known_leaks = get_option('b_sanitize') == 'none' ? [] : files('../../tests/tss_leaks.c')
btp_tpm = executable('btp-tpm', 'helper/main.c', 'helper/seal.c', known_leaks,
  dependencies: [base_dep, tss], install: true, install_dir: get_option('sbindir'))

# As reader_beside, for this helper.
tpm_beside = {
  'input': btp_tpm,
  'output': 'btp-tpm',
  'command': ['ln', '-sfr', '@INPUT@', '@OUTPUT@'],
  'build_by_default': true,
}
