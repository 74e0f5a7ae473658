
foreach moment : ['useradd-pre.d', 'userdel-post.d']
  install_data('account-hook', rename: 'btp', install_mode: 'rwxr-xr-x',
    install_dir: get_option('sysconfdir') / 'shadow-maint' / moment)
endforeach
