install_data('btp', install_dir: get_option('datadir') / 'pam-configs')
install_subdir('examples', install_dir: get_option('datadir') / 'doc' / meson.project_name())
