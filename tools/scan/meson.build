btp_scan = executable('btp-scan', 'main.c', dependencies: reader_dep)
custom_target('reader-beside-scan', kwargs: reader_beside)
